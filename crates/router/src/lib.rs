//! One call acts on any GUI surface: classify, plan, ground, act, verify.
