//! Runs a script in copies of a page, in headless Chromium or Firefox.
//!
//! The copies are frames of one document. So one start of a browser shows them all, each at its own width, and the
//! script runs once they have loaded, with nothing to wait for.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use serde_json::{Value, json};

/// Only so that a browser that hangs fails its test. An answer takes seconds.
const PATIENCE: Duration = Duration::from_secs(600);

/// Goes before the page's own script, to hear its errors.
const PRELUDE: &str = r#"<script>
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
window.find = (selector) => [...document.querySelectorAll(selector)];
window.texts = (selector) => find(selector).map((element) => element.textContent.trim());
window.type = (selector, value) => Object.assign(find(selector)[0], { value }).dispatchEvent(new Event("input"));
</script>"#;

/// Gives the answers as JSON with nothing in it that a dump would escape: in the document, and to Firefox's `dump`.
const HOST: &str = r#"
const frames = views.map(({ html, width, scheme }) => {
    const frame = Object.assign(document.createElement("iframe"), { srcdoc: html });
    frame.style.cssText = `display: block; border: 0; width: ${width}px; height: 800px; color-scheme: ${scheme}`;
    return document.body.appendChild(frame);
});
addEventListener("load", () => {
    const reports = frames.map(({ contentWindow: { errors, answer } }) => {
        try {
            return { errors, answer: answer() };
        } catch (error) {
            return { errors: [...errors, String(error)] };
        }
    });
    const escapeJson = (letter) => "\\u" + letter.charCodeAt(0).toString(16).padStart(4, "0");
    const report = JSON.stringify(reports).replace(/[^ -~]|[<>&]/g, escapeJson);
    window.dump?.(`<pre>${report}</pre>\n`);
    document.documentElement.replaceChildren(Object.assign(document.createElement("pre"), { textContent: report }));
});"#;

const FIREFOX_PREFERENCES: &str = r#"
user_pref("browser.dom.window.dump.enabled", true);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.max_script_run_time", 0);
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Medium {
    Light,
    Dark,
    Paper,
}

/// How a page is looked at, with its width in pixels.
pub(super) type View = (Medium, u32);

pub(super) const DESKTOP: View = (Medium::Light, 1280);

#[derive(Debug)]
pub(super) enum Browser {
    Chromium(PathBuf),
    Firefox(PathBuf),
}

impl Browser {
    /// Chromium. `None` skips the test.
    pub(super) fn find() -> Option<Self> {
        program("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"]).map(Self::Chromium)
    }

    /// Chromium and Firefox, as far as they are there.
    pub(super) fn both() -> impl Iterator<Item = Self> {
        Self::find().into_iter().chain(program("FIREFOX", &["firefox-esr", "firefox"]).map(Self::Firefox))
    }

    /// What the function body `script` returns once `page` has run. Any script error fails the test.
    #[track_caller]
    pub(super) fn ask(&self, page: &str, script: &str) -> Value {
        self.ask_each(&[(page, DESKTOP)], script).remove(0)
    }

    #[track_caller]
    pub(super) fn ask_each(&self, views: &[(&str, View)], script: &str) -> Vec<Value> {
        let frame = |&(page, (medium, width)): &(&str, View)| {
            let mut page = page.replacen("<head>", &format!("<head>{PRELUDE}"), 1);
            if medium == Medium::Paper {
                page = page.replace("@media screen", "@media speech").replace("@media print", "@media all");
            }
            let html = format!("{page}<script>window.answer = () => {{ {script} }};</script>");
            json!({ "html": html, "width": width, "scheme": if medium == Medium::Dark { "dark" } else { "light" } })
        };
        let views = Value::from_iter(views.iter().map(frame)).to_string().replace('<', "\\u003c");
        let folder = tempfile::tempdir().unwrap();
        let host = folder.path().join("host.html");
        let text =
            format!("<!doctype html><meta charset=utf-8><body><script>const views = {views};{HOST}</script>");
        fs::write(&host, text).unwrap();

        let mut reports: Vec<Value> = serde_json::from_str(&self.open(&host, folder.path())).unwrap();
        reports.iter().for_each(|report| assert_eq!(report["errors"], json!([]), "{self:?}"));
        reports.iter_mut().map(|report| report["answer"].take()).collect()
    }

    /// The JSON that `host` gives.
    #[track_caller]
    fn open(&self, host: &Path, folder: &Path) -> String {
        let log = folder.join("log");
        let mut command = self.command(folder);
        command.arg(host).stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap());
        let mut browser = command.spawn().unwrap();
        let lines = BufReader::new(browser.stdout.take().unwrap()).lines();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let json = |line: String| Some(line.split_once("<pre>")?.1.split_once("</pre>")?.0.to_owned());
            sender.send(lines.map_while(Result::ok).find_map(json))
        });
        let json = receiver.recv_timeout(PATIENCE).ok().flatten();
        // Only Chromium ends by itself.
        if json.is_none() || matches!(self, Self::Firefox(_)) {
            browser.kill().unwrap();
        }
        browser.wait().unwrap();
        json.unwrap_or_else(|| panic!("no answer from {self:?}: {:?}", fs::read_to_string(log)))
    }

    /// It has no network, and keeps its files in `folder`.
    fn command(&self, folder: &Path) -> Command {
        let (Self::Chromium(program) | Self::Firefox(program)) = self;
        let mut command = Command::new(program);
        let profile = folder.join("profile");
        match self {
            Self::Chromium(_) => command
                .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
                .args(["--disable-background-networking", "--disable-component-update", "--dump-dom"])
                .arg("--host-resolver-rules=MAP * ~NOTFOUND")
                .args(is_owned_by_root(folder).then_some("--no-sandbox"))
                .arg(format!("--user-data-dir={}", profile.display())),
            Self::Firefox(_) => {
                fs::create_dir(&profile).unwrap();
                fs::write(profile.join("user.js"), FIREFOX_PREFERENCES).unwrap();
                command
                    .env("HOME", folder)
                    .args(["--headless", "--no-remote", "--offline", "--profile"])
                    .arg(profile)
            }
        };
        command
    }
}

fn program(variable: &str, names: &[&str]) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut on_path =
        env::split_paths(&path).flat_map(|folder| names.iter().map(move |name| folder.join(name)));
    let program = env::var_os(variable).map(PathBuf::from).or_else(|| on_path.find(|path| path.is_file()));
    if program.is_none() {
        crate::skip(&format!("there is no {} on PATH, and {variable} is not set", names[0]));
    }
    program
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
