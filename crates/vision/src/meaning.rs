//! Sentence embeddings, from all-MiniLM-L6-v2. They tell that "purchase" is near "Buy now".
//!
//! It always runs on `rten`: it is small, and takes three inputs of whole numbers.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rten_tensor::{Layout, Tensor};
use rten_text::models::WordPiece;
use rten_text::pre_tokenizers;
use rten_text::tokenizer::{EncodeOptions, Tokenizer, TokenizerOptions};
use waypost_core::text::fold;
use waypost_core::{Deadline, Error, Result};

use crate::runtime::guarded;
use crate::store::Files;

/// Its name in the manifest.
pub(crate) const NAME: &str = "minilm";
/// A name is cut to this many tokens, and before that to this many characters.
const MOST_TOKENS: usize = 32;
const MOST_CHARACTERS: usize = 200;
/// The most embeddings that are remembered; each takes 1.5 KB.
const MOST_KEPT: usize = 4000;

pub(crate) struct Embedder {
    network: rten::Model,
    /// A whole tokenizer cannot be shared between threads, so one is made of this for each use.
    vocabulary: WordPiece,
    known: Mutex<HashMap<String, Vec<f32>>>,
}

fn failed(why: impl std::fmt::Display) -> Error {
    Error::failed(format!("the model of meaning does not run ({why})"))
}

impl Embedder {
    /// Loads the network and its `tokenizer.json`, and tries them out.
    pub fn load(files: Files) -> Result<Self> {
        let json = files.dictionary.ok_or_else(|| failed("tokenizer.json is not beside it"))?;
        let mut json: serde_json::Value = serde_json::from_slice(&json).map_err(failed)?;
        let pieces = json.pointer_mut("/model/vocab").map(serde_json::Value::take);
        let pieces = serde_json::from_value(pieces.unwrap_or_default()).map_err(failed)?;
        let vocabulary = WordPiece::from_vocab(pieces, Default::default());
        let network = guarded(|| rten::Model::load(files.network).map_err(failed))?;
        let embedder = Self { network, vocabulary, known: Mutex::default() };
        embedder.cosines("save", &[], Deadline::after(std::time::Duration::ZERO))?;
        Ok(embedder)
    }

    fn tokens<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<i32>>> {
        let marks = TokenizerOptions { cls_token: Some("[CLS]"), sep_token: Some("[SEP]") };
        let tokenizer = Tokenizer::new(self.vocabulary.clone(), marks)
            .with_pre_tokenizer(Box::new(pre_tokenizers::Bert::new()));
        let encode = |text: &str| {
            // The tokenizer's own folding panics on letters of several bytes, in version 0.27.
            let text = fold(&text.chars().take(MOST_CHARACTERS).collect::<String>());
            let options = EncodeOptions { max_chunk_len: Some(MOST_TOKENS), ..Default::default() };
            let tokens = guarded(|| {
                Ok(tokenizer.encode(&text, Some(options)).map_err(failed)?.into_token_ids())
            })?;
            Ok(tokens.into_iter().map(|id| id as i32).collect())
        };
        texts.map(encode).collect()
    }

    /// The mean of the tokens' vectors, at unit length.
    fn embed(&self, ids: Vec<i32>) -> Result<Vec<f32>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let (count, mut inputs) = (ids.len(), Vec::new());
        for (name, data) in [
            ("attention_mask", vec![1; count]),
            ("token_type_ids", vec![0; count]),
            ("input_ids", ids),
        ] {
            let node = self.network.node_id(name).map_err(failed)?;
            inputs.push((node, Tensor::from_data(&[1, count], data).into()));
        }
        let output = self.network.node_id("last_hidden_state").map_err(failed)?;
        let [vectors] = guarded(|| self.network.run_n(inputs, [output], None).map_err(failed))?;
        let vectors = Tensor::<f32>::try_from(vectors).map_err(failed)?;
        let width = vectors.shape().last().copied().unwrap_or_default().max(1);
        let mut sum = vec![0.0; width];
        for (at, value) in vectors.into_data().into_iter().enumerate() {
            sum[at % width] += value;
        }
        let length = sum.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Ok(sum.into_iter().map(|it| it / length).collect())
    }

    /// The cosine of each of `names` and `text`. Blocks.
    pub fn cosines(&self, text: &str, names: &[String], deadline: Deadline) -> Result<Vec<f32>> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut tokens = self.tokens(names.iter().map(String::as_str).chain([text]))?;
        let own = self.embed(tokens.pop().unwrap_or_default())?;
        let cosine = |(name, ids): (&String, Vec<i32>)| {
            deadline.check("comparing names by their meaning")?;
            let kept = known().get(name).cloned();
            let vector = kept.map_or_else(|| self.embed(ids), Ok)?;
            let cosine = vector.iter().zip(&own).map(|(a, b)| a * b).sum();
            let mut known = known();
            if known.len() >= MOST_KEPT {
                known.clear();
            }
            known.insert(name.clone(), vector);
            Ok(cosine)
        };
        rten::thread_pool().run(|| names.par_iter().zip(tokens).map(cosine).collect())
    }
}
