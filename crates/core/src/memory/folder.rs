//! Where temporary data goes when no folder is named.

use std::env;
use std::path::{Path, PathBuf};

/// The system's temporary folder, unless that is in RAM and a usual place on disk can be written to.
pub fn default_folder() -> PathBuf {
    let temporary = env::temp_dir();
    if !is_in_ram(&temporary) {
        return temporary;
    }
    let home = env::home_dir();
    let cache =
        env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(home.as_ref()?.join(".cache")));
    let candidates = [Some(PathBuf::from("/var/tmp")), cache, home, env::current_dir().ok()];
    let is_usable = |folder: &PathBuf| !is_in_ram(folder) && tempfile::tempfile_in(folder).is_ok();
    candidates.into_iter().flatten().find(is_usable).unwrap_or(temporary)
}

#[cfg(target_os = "linux")]
fn is_in_ram(folder: &Path) -> bool {
    const TMPFS_MAGIC: u32 = 0x0102_1994;
    const RAMFS_MAGIC: u32 = 0x8584_58f6;
    rustix::fs::statfs(folder)
        .is_ok_and(|found| matches!(found.f_type.try_into(), Ok(TMPFS_MAGIC | RAMFS_MAGIC)))
}

/// macOS and Windows keep their temporary folders on disk.
#[cfg(not(target_os = "linux"))]
fn is_in_ram(_: &Path) -> bool {
    false
}
