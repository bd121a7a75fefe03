//! Whether the inputs of a run reach a file, now or once it is written.

use std::io;
use std::path::{Path, PathBuf};

use bineval_loader::{FileVersion, Target, files_of};
use glob::{MatchOptions, Pattern};

/// Whether a file that exists is read by any path or link, or as standard input.
pub(crate) fn include(inputs: &[PathBuf], file: &Path) -> io::Result<bool> {
    let Some(version) = FileVersion::at(file)? else { return Ok(false) };
    let is_same = |path: PathBuf| {
        let path = if path == Path::new("-") { "/dev/stdin".into() } else { path };
        FileVersion::at(&path).is_ok_and(|found| found == Some(version))
    };
    // An input that cannot be listed is reported by the read.
    Ok(inputs.iter().flat_map(|input| files_of(input).unwrap_or_default()).any(is_same))
}

/// Whether `input` is a glob that will match `file`, or a folder above it, once it is at `location`.
pub(crate) fn glob_would_reach(input: &Path, file: &Target, location: &Path) -> bool {
    let is_fixed = |path: &&Path| !path.to_string_lossy().contains(['*', '?', '[']);
    let matches = || {
        let fixed = input.ancestors().find(is_fixed).filter(|&fixed| fixed != input && !input.exists())?;
        let pattern = Pattern::new(input.strip_prefix(fixed).ok()?.to_str()?).ok()?;
        let folder = Path::new(".").join(fixed).canonicalize().ok()?;
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        // A glob that ends with a separator matches only folders.
        let wants_folders = input.to_str()?.ends_with(std::path::is_separator);
        let paths = location.strip_prefix(&folder).ok()?.ancestors().skip(usize::from(wants_folders));
        let mut paths = paths.filter(|path| !path.as_os_str().is_empty());
        Some(file.would_be_read_in(&folder) && paths.any(|path| pattern.matches_path_with(path, options)))
    };
    matches() == Some(true)
}
