//! Writes a file to a store, where it appears whole or not at all.

use std::fs::File;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::path::Path as Key;
use object_store::{Error, ObjectStore, ObjectStoreExt, PutMode, PutResult, UpdateVersion};

use super::{SILENCE, build_store};
use crate::{Object, ObjectVersion, REPLACED_MEANWHILE, Replacing, refusal};

/// What S3 and Azure take in one request. Only such a request can be conditional.
const MOST_BYTES_AT_ONCE: usize = 5_000_000_000;
/// S3 takes up to 10,000 parts.
const PART_BYTES: usize = 64 << 20;
const PARTS_AT_ONCE: usize = 4;
/// A server is silent while it receives, so the wait for it allows for a link this slow.
const SLOWEST_BYTES_PER_SECOND: usize = 100_000;

impl Object {
    /// Nothing else may write to `file`, which must have no name.
    pub fn upload(&self, file: &File, replacing: &Replacing) -> io::Result<ObjectVersion> {
        // SAFETY: no other process can reach a file without a name, and this one has finished writing it.
        let contents = Bytes::from_owner(unsafe { memmap2::Mmap::map(file)? });
        let mode = self.mode(replacing, contents.len())?;
        let silence = SILENCE + Duration::from_secs((contents.len() / SLOWEST_BYTES_PER_SECOND) as u64);
        let store = build_store(&self.address, &self.client.settings, silence)?;
        let sent = self.request(|_, key| {
            let contents = contents.clone();
            async move {
                match mode {
                    PutMode::Overwrite if contents.len() > PART_BYTES => {
                        put_in_parts(&store, &key, contents).await
                    }
                    mode => store.put_opts(&key, contents.into(), mode.into()).await,
                }
            }
        })?;
        match sent {
            Ok(PutResult { e_tag: tag, version: generation, .. }) => {
                Ok(ObjectVersion { size: contents.len() as u64, modified: None, tag, generation })
            }
            // A request that was repeated after its reply was lost finds its own file there.
            Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => match self.version()? {
                Some(version) if self.holds(&contents, &version)? => Ok(version),
                _ => Err(replaced_meanwhile()),
            },
            Err(error) => Err(self.failure(&error)),
        }
    }

    /// It looks first, since some servers ignore the condition of a request.
    fn mode(&self, replacing: &Replacing, bytes: usize) -> io::Result<PutMode> {
        if matches!(replacing, Replacing::Anything) {
            return Ok(PutMode::Overwrite);
        }
        if bytes > MOST_BYTES_AT_ONCE {
            return Err(refusal("a state of over 5 GB cannot be saved safely in a store; save it to a path"));
        }
        match (replacing, self.version()?) {
            (Replacing::Nothing, None) => Ok(PutMode::Create),
            (Replacing::Only(expected), Some(found)) if found.is_same(expected) => {
                Ok(PutMode::Update(UpdateVersion { e_tag: found.tag, version: found.generation }))
            }
            _ => Err(replaced_meanwhile()),
        }
    }

    fn holds(&self, contents: &[u8], version: &ObjectVersion) -> io::Result<bool> {
        let mut is_same = version.size == contents.len() as u64;
        for (ours, start) in contents.chunks(PART_BYTES).zip((0..).step_by(PART_BYTES)) {
            is_same = is_same && self.read(start..start + ours.len() as u64, version)?.0 == ours;
        }
        Ok(is_same)
    }
}

async fn put_in_parts(
    store: &dyn ObjectStore,
    key: &Key,
    contents: Bytes,
) -> object_store::Result<PutResult> {
    let mut upload = store.put_multipart(key).await?;
    let parts = Vec::from_iter(
        contents.chunks(PART_BYTES).map(|part| upload.put_part(contents.slice_ref(part).into())),
    );
    let outcome = match stream::iter(parts).buffer_unordered(PARTS_AT_ONCE).try_collect().await {
        Ok(()) => upload.complete().await,
        Err(error) => Err(error),
    };
    if outcome.is_err() {
        // Parts that are left behind are charged for. The first error is the one to report.
        let _ = upload.abort().await;
    }
    outcome
}

fn replaced_meanwhile() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, REPLACED_MEANWHILE)
}
