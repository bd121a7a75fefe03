//! Runs a script in a copy of a page, in headless Chromium.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

/// Goes before the page's own script, to hear its errors.
const PRELUDE: &str = r#"<script>
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
window.find = (selector) => [...document.querySelectorAll(selector)];
window.texts = (selector) => find(selector).map((element) => element.textContent.trim());
</script>"#;

/// Leaves only JSON in the document, with nothing in it that a dump would escape.
const REPORT: &str = r#"<script>
const escapeJson = (letter) => "\\u" + letter.charCodeAt(0).toString(16).padStart(4, "0");
const report = JSON.stringify({ errors, answer: window.answer }).replace(/[^ -~]|[<>&]/g, escapeJson);
document.documentElement.replaceChildren(Object.assign(document.createElement("pre"), { textContent: report }));
</script>"#;

pub(super) struct Browser(PathBuf);

impl Browser {
    /// `None` skips the test.
    pub(super) fn find() -> Option<Self> {
        let path = env::var_os("PATH").unwrap_or_default();
        let names = ["chromium", "chromium-browser", "google-chrome"];
        let mut on_path = env::split_paths(&path).flat_map(|folder| names.map(|name| folder.join(name)));
        let program =
            env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| on_path.find(|path| path.is_file()));
        if program.is_none() {
            crate::skip("there is no Chromium on PATH, and CHROMIUM is not set");
        }
        program.map(Self)
    }

    /// What the function body `script` returns once `page` has run. Any script error fails the test.
    #[track_caller]
    pub(super) fn ask(&self, page: &str, script: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let copy = folder.path().join("page.html");
        let page = page.replacen("<head>", &format!("<head>{PRELUDE}"), 1);
        fs::write(&copy, format!("{page}<script>window.answer = (() => {{ {script} }})();</script>{REPORT}"))
            .unwrap();
        let output = Command::new(&self.0)
            .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
            .args(["--disable-background-networking", "--disable-component-update", "--dump-dom"])
            .args(is_owned_by_root(&copy).then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
            .arg(&copy)
            .output()
            .unwrap();
        let dump = String::from_utf8_lossy(&output.stdout);
        let json = dump.split_once("<pre>").and_then(|(_, rest)| rest.split_once("</pre>"));
        let (json, _) =
            json.unwrap_or_else(|| panic!("no answer: {}", String::from_utf8_lossy(&output.stderr)));
        let mut report: Value = serde_json::from_str(json).unwrap();
        assert_eq!(report["errors"], serde_json::json!([]));
        report["answer"].take()
    }
}

/// Chromium refuses to run as root with its sandbox. Everyone else keeps it.
#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}
