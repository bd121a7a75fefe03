//! What a file needs of a Unix system.

use std::fs::{File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD};
use rustix::io::Errno;

pub(super) use super::interrupt::RemovedOnSignal;

/// `None` where the file system has no such files, or they could not be given a name later.
#[cfg(target_os = "linux")]
pub(super) fn create_unnamed(folder: &Path) -> Option<File> {
    let file = OpenOptions::new().write(true).custom_flags(libc::O_TMPFILE).open(folder).ok()?;
    path_in_proc(&file).exists().then_some(file)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn create_unnamed(_: &Path) -> Option<File> {
    None
}

/// Gives a name to a file from [`create_unnamed`].
pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
    Ok(rustix::fs::linkat(CWD, path_in_proc(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

fn path_in_proc(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// One that will replace another starts out private, until it is given that one's permissions.
pub(super) fn create(name: &Path, will_replace: bool) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(if will_replace { 0o600 } else { 0o666 }).open(name)
}

/// Gives `file` the owner, the group and the permissions of the one that it replaces, as far as is allowed.
pub(super) fn copy_access(replaced: &Metadata, file: &File) -> io::Result<()> {
    const GROUP_BITS: u32 = 0o070;
    // Only root may give a file away.
    let _ = fchown(file, Some(replaced.uid()), None);
    let _ = fchown(file, None, Some(replaced.gid()));
    let own = file.metadata()?;
    let mut mode = replaced.mode() & 0o777;
    if own.gid() != replaced.gid() {
        // Another group gets no more than everyone had.
        mode &= !GROUP_BITS | (mode << 3);
    }
    // A file system without permissions gives every file the same, and refuses to set them.
    if own.mode() & 0o777 == mode { Ok(()) } else { file.set_permissions(Permissions::from_mode(mode)) }
}

/// Some network and FUSE file systems cannot sync. A file is then as safe as they can make it.
pub(super) fn sync(file: &File) -> io::Result<()> {
    let cannot_sync = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY];
    match file.sync_all() {
        Err(error) if Errno::from_io_error(&error).is_some_and(|errno| cannot_sync.contains(&errno)) => {
            Ok(())
        }
        outcome => outcome,
    }
}

/// Locks the file at `path` until the result is dropped. `None` if there is no file, or no locking.
pub(super) fn lock(path: &Path) -> Option<File> {
    // NFS locks only a file that is open for writing.
    let file = OpenOptions::new().write(true).open(path).or_else(|_| File::open(path)).ok()?;
    file.lock().ok().map(|()| file)
}
