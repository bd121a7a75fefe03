//! Tables and storage options through the Rust API. `tests/python` holds the readers against the formats' own libraries.

use bineval::{ErrorKind, Files, Options, TableFormat, evaluate_files};
use serde_json::json;

use super::folder_of;
use crate::command::run;

#[test]
fn a_delta_table_is_read_at_its_current_version_or_at_the_one_that_is_named() {
    let folder = folder_of(&[("_delta_log/_note", Vec::new())]);
    let add = |name: &str, rows: &str| {
        let path = folder.path().join(name);
        assert!(run(folder.path(), &["generate", name, "--rows", rows], b"").status.success());
        let size = path.metadata().unwrap().len();
        json!({"add": {"path": name, "size": size, "partitionValues": {}, "modificationTime": 0, "dataChange": true}})
    };
    let field = |name, kind| json!({"name": name, "type": kind, "nullable": true, "metadata": {}});
    let schema = json!({"type": "struct", "fields": [field("label", "byte"), field("score", "float")]});
    let protocol = json!({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}});
    let metadata = json!({"metaData": {
        "id": "clicks", "format": {"provider": "parquet", "options": {}}, "schemaString": schema.to_string(),
        "partitionColumns": [], "configuration": {}
    }});
    let remove = json!({"remove": {"path": "old.parquet", "dataChange": true}});
    let commits = [
        format!("{protocol}\n{metadata}\n{}\n", add("old.parquet", "300")),
        format!("{remove}\n{}\n", add("new.parquet", "500")),
    ];
    for (version, commit) in commits.iter().enumerate() {
        std::fs::write(folder.path().join(format!("_delta_log/{version:020}.json")), commit).unwrap();
    }

    let files = Files::new([folder.path()]).label("label").score("score");
    for (files, rows, version) in [(files.clone(), 500, 1), (files.table_version(0), 300, 0)] {
        let report = evaluate_files(&files, &Options::new()).unwrap();
        let tables = Vec::from_iter(report.tables.iter().map(|table| (table.format, table.version)));
        assert_eq!((report.rows, tables), (rows, vec![(TableFormat::Delta, version)]));
        let read_back: bineval::Report =
            serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
        assert_eq!(read_back.tables, report.tables);
    }
}

#[test]
fn a_storage_option_is_refused_by_its_key_and_never_printed() {
    let files = Files::new(["http://127.0.0.1:9/a.csv?sig=hush"])
        .label("y")
        .score("s")
        .storage_option("pasword", "hush");
    let error = evaluate_files(&files, &Options::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage);
    let printed = format!("{error:?} {files:?}");
    assert!(printed.contains("pasword") && !printed.contains("hush"), "{printed}");
}
