//! What a test expects of a call that the library refuses.

/// Asserts that a call was refused with each of `words` in the message.
#[track_caller]
pub fn assert_error<T>(result: Result<T, bineval::Error>, words: &[&str]) {
    let Err(error) = result else { panic!("there is no error that says {words:?}") };
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{words:?} are not all in: {error}");
}
