//! Removes the names of drafts when a signal ends the process.
//!
//! This runs inside other people's programs. So it handles only signals that would have killed the
//! process anyway, and only for as long as a file has a name.

use std::ffi::{CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU32};

use bineval_core::lock;

const SIGNALS: [c_int; 5] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ];

/// A handler can take no lock, so names are kept in slots. Whoever swaps a name out of its slot owns it.
static NAMES: [AtomicPtr<c_char>; 64] = [const { AtomicPtr::new(null_mut()) }; 64];
/// The child of a fork inherits the slots, but the drafts are not its own.
static OWNER: AtomicU32 = AtomicU32::new(0);
/// How many guards there are. Slots are filled and handlers are set under this lock.
static GUARDS: Mutex<usize> = Mutex::new(0);

/// Without a free slot it guards nothing.
pub(super) struct RemovedOnSignal(Option<&'static AtomicPtr<c_char>>);

impl RemovedOnSignal {
    pub(super) fn new(name: &Path) -> Self {
        let mut guards = lock(&GUARDS);
        *guards += 1;
        OWNER.store(std::process::id(), SeqCst);
        replace_handlers(libc::SIG_DFL, our_handler());
        let slot = NAMES.iter().find(|slot| slot.load(SeqCst).is_null());
        if let (Some(slot), Ok(name)) = (slot, CString::new(name.as_os_str().as_bytes())) {
            slot.store(name.into_raw(), SeqCst);
        }
        Self(slot)
    }
}

impl Drop for RemovedOnSignal {
    fn drop(&mut self) {
        let mut guards = lock(&GUARDS);
        if let Some(name) = self.0.map(|slot| slot.swap(null_mut(), SeqCst)).filter(|name| !name.is_null()) {
            // SAFETY: it came from `into_raw`, and the swap has made this its only owner.
            drop(unsafe { CString::from_raw(name) });
        }
        *guards -= 1;
        if *guards == 0 {
            replace_handlers(our_handler(), libc::SIG_DFL);
        }
    }
}

fn our_handler() -> libc::sighandler_t {
    remove_names_and_die as extern "C" fn(c_int) as libc::sighandler_t
}

/// A signal that has another handler than `old`, or is ignored, is left alone.
fn replace_handlers(old: libc::sighandler_t, new: libc::sighandler_t) {
    for signal in SIGNALS {
        // SAFETY: all zeros is a valid sigaction, and `new` is either the default or a handler that is
        // safe to run at any time.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            if libc::sigaction(signal, null(), &raw mut current) == 0 && current.sa_sigaction == old {
                libc::signal(signal, new);
            }
        }
    }
}

extern "C" fn remove_names_and_die(signal: c_int) {
    if OWNER.load(SeqCst) == std::process::id() {
        for name in NAMES.iter().map(|slot| slot.swap(null_mut(), SeqCst)).filter(|name| !name.is_null()) {
            // SAFETY: it is a C string that nothing else can free now, and `unlink` is async-signal-safe.
            unsafe { libc::unlink(name) };
        }
    }
    // SAFETY: both are async-signal-safe. The signal is delivered again once this returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::RemovedOnSignal;

    /// Runs itself again, in a process that the signal may end.
    #[test]
    fn a_signal_removes_only_guarded_names_and_still_kills() {
        const FOLDER: &str = "BINEVAL_TEST_DRAFT_FOLDER";
        if let Some(folder) = std::env::var_os(FOLDER) {
            let [done, pending] = ["done", "pending"].map(|name| std::path::Path::new(&folder).join(name));
            drop(RemovedOnSignal::new(&done));
            let _guard = RemovedOnSignal::new(&pending);
            // SAFETY: raising a signal has no preconditions.
            unsafe { libc::raise(libc::SIGTERM) };
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let names = ["done", "pending"].map(|name| folder.path().join(name));
        names.iter().for_each(|name| std::fs::write(name, "").unwrap());
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.arg("a_signal_removes").env(FOLDER, folder.path()).output().unwrap();
        assert_eq!(output.status.signal(), Some(libc::SIGTERM));
        assert_eq!(names.map(|name| name.exists()), [true, false]);
    }
}
