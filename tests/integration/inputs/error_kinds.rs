//! An error says what kind of thing went wrong, and in Rust's own terms.

use std::error::Error as _;
use std::io;

use bineval::{Accumulator, Error, ErrorKind, Files, Options};

use super::{csv, folder_of};

#[test]
fn each_cause_has_its_kind() {
    let folder = folder_of(&[
        ("good", csv().into()),
        ("bad", b"y,s\n1,high\n".into()),
        ("cut", b"\x89BEV\r\n".into()),
    ]);
    let files = |name: &str| Files::new([folder.path().join(name)]).label("y").score("s");
    let kind = |files: Files, options: Options| bineval::evaluate_files(&files, &options).unwrap_err().kind();
    assert_eq!(kind(files("good"), Options::new().beta(-1.0)), ErrorKind::Usage);
    assert_eq!(kind(files("good").weight("w"), Options::new()), ErrorKind::Usage);
    assert_eq!(kind(files("bad"), Options::new()), ErrorKind::Data);
    assert_eq!(kind(files("cut"), Options::new()), ErrorKind::Data);
    assert_eq!(kind(files("absent"), Options::new()), ErrorKind::NotFound);
    assert_eq!(kind(files("absent*"), Options::new()), ErrorKind::NotFound);
    assert_eq!(
        kind(files("good"), Options::new().spill_dir(folder.path().join("good"))),
        ErrorKind::Resource
    );
    let no_such_adapter = Options::new().backend(bineval::Backend::Gpu).adapter("no such adapter");
    assert_eq!(kind(files("good"), no_such_adapter), ErrorKind::Device);
}

#[test]
fn the_systems_error_is_the_source() {
    let source_kind = |error: Error| error.source()?.downcast_ref().map(io::Error::kind);
    let absent = bineval::evaluate_files(&Files::new(["absent.csv"]), &Options::new()).unwrap_err();
    assert_eq!(source_kind(absent), Some(io::ErrorKind::NotFound));

    let mut no_room = [0; 4];
    let unsaved = Accumulator::new(&Options::new()).unwrap().save(&mut no_room[..]).unwrap_err();
    assert_eq!(unsaved.kind(), ErrorKind::Resource);
    assert_eq!(source_kind(unsaved), Some(io::ErrorKind::WriteZero));
}

#[test]
fn messages_and_notes_name_methods_and_not_flags() {
    let folder = folder_of(&[("holed", b"y,s\n1,\n0,7\n1,2\n".into())]);
    let files = Files::new([folder.path().join("holed")]).label("y").score("s");
    let error = bineval::evaluate_files(&files, &Options::new()).unwrap_err();
    assert!(error.to_string().contains("pass `drop_missing(true)` to"), "{error}");

    let report =
        bineval::evaluate_files(&files.drop_missing(true), &Options::new().require("log_loss < 1")).unwrap();
    let result = &report.results[0];
    assert!(result.notes[0].contains("see `positive`"), "{:?}", result.notes);
    assert!(result.gates[0].reason.as_ref().unwrap().contains("pass `logits(true)` if"));
}
