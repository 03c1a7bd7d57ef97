//! Damaged recordings never panic.

use super::mutation::Mutator;
use crate::{Engine, Settings, Target, Waypost};

#[tokio::test]
async fn fuzzed_recordings_are_searched_or_refused() {
    let sample = include_str!("../../../../tests/samples/recording-v1.json");
    let whole: serde_json::Value = serde_json::from_str(sample).unwrap();
    let mut bare = whole.clone();
    bare["picture"].take();
    let file = tempfile::NamedTempFile::new().unwrap();
    let waypost =
        Waypost::with_settings(Settings::default()).on(Target::new().recording(file.path()));
    let selector = "(role:button rightof:(Email)) || (role:group >> Save >> ..)";
    let (mut searched, mut refused) = (0, 0);
    for mut mutator in Mutator::rounds(300) {
        let (sample, via) =
            if mutator.below(10) == 0 { (&whole, None) } else { (&bare, Some(Engine::Tree)) };
        std::fs::write(file.path(), mutator.json(sample)).unwrap();
        match waypost.via(via).find_all(selector).await {
            Ok(_) => searched += 1,
            Err(failure) => {
                assert!(!failure.message.contains("panicked"), "{failure}");
                refused += 1;
            }
        }
    }
    assert!(searched > 30 && refused > 30, "{searched} searched, {refused} refused");
}
