#[path = "../../../../tests/mutation.rs"]
mod mutation;
mod recordings;
