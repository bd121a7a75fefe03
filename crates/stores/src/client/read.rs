//! Looks at, lists and reads what a store holds. Every reply is held against the version that is expected.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::path::Path as Key;
use object_store::{Error, GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt};

use super::{messages, version_of};
use crate::{CHANGED, Entry, Object, ObjectVersion, refusal};

/// object_store repeats a failed request, but resumes a broken reply only if that is of a file with an ETag.
const TRIES_AT_A_BROKEN_REPLY: usize = 3;

impl Object {
    /// `None` if there is no such file.
    pub fn version(&self) -> io::Result<Option<ObjectVersion>> {
        let is_on_the_web = self.is_on_the_web();
        let found = self.repeated(|store, key| async move {
            if !is_on_the_web {
                return store.head(&key).await;
            }
            // A URL that is signed for GET refuses HEAD. No body is read here.
            match store.get_opts(&key, GetOptions::new().with_range(Some(0..1))).await {
                Err(Error::NotSupported { .. }) => store.get(&key).await,
                reply => reply,
            }
            .map(|reply| reply.meta)
        })?;
        match found {
            Ok(meta) => Ok(Some(version_of(&meta))),
            Err(Error::NotFound { .. }) => Ok(None),
            // An empty file has no first byte.
            Err(error) if messages::shows_another_version(&error) => Ok(Some(ObjectVersion::default())),
            Err(error) => Err(self.failure(&error)),
        }
    }

    /// The files and folders directly under it, by name.
    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        let listing =
            self.repeated(|store, key| async move { store.list_with_delimiter(Some(&key)).await })?;
        let listing = listing.map_err(|error| self.failure(&error))?;
        // Tools mark a folder with an empty file of its name.
        let is_marker = |file: &ObjectMeta| {
            let key = file.location.as_ref();
            let names_a_folder =
                || key.ends_with("_$folder$") || listing.common_prefixes.contains(&file.location);
            key == self.address.key || (file.size == 0 && names_a_folder())
        };
        let entry =
            |key: &Key, version| Entry { name: key.filename().unwrap_or_default().to_owned(), version };
        let files = listing.objects.iter().filter(|file| !is_marker(file));
        let mut entries = Vec::from_iter(files.map(|file| entry(&file.location, Some(version_of(file)))));
        entries.extend(listing.common_prefixes.iter().map(|folder| entry(folder, None)));
        if entries.iter().any(|entry| entry.name.is_empty()) {
            return Err(refusal("a key here starts with a slash, which bineval cannot read"));
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Whether any file is under it. It takes one request, however many there are.
    pub fn holds_anything(&self) -> io::Result<bool> {
        let first = self.repeated(|store, key| async move { store.list(Some(&key)).try_next().await })?;
        Ok(first.map_err(|error| self.failure(&error))?.is_some())
    }

    /// Some bytes, with all that the reply says of their file. A server without ranges gives the kind `Unsupported`.
    pub fn read(&self, range: Range<u64>, expected: &ObjectVersion) -> io::Result<(Bytes, ObjectVersion)> {
        // No tag matches a weak one.
        let tag = expected.tag.clone().filter(|tag| !tag.starts_with("W/"));
        let reply = self.repeated(|store, key| {
            let options = GetOptions::new().with_range(Some(range.clone())).with_if_match(tag.clone());
            async move {
                let reply = store.get_opts(&key, options).await?;
                let version = version_of(&reply.meta);
                Ok((reply.bytes().await?, version))
            }
        })?;
        let changed = || io::Error::new(io::ErrorKind::InvalidData, CHANGED);
        match reply {
            Ok((_, version)) if !version.is_same(expected) => Err(changed()),
            Ok((bytes, version)) if bytes.len() as u64 == range.end - range.start => Ok((bytes, version)),
            Ok(_) => Err(io::Error::other("the server sent other bytes than were asked for")),
            Err(Error::NotFound { .. }) => {
                Err(io::Error::new(io::ErrorKind::NotFound, "it is no longer there"))
            }
            Err(error) if messages::shows_another_version(&error) => Err(changed()),
            Err(error) => Err(self.failure(&error)),
        }
    }

    /// All of it in one reply, and so of one version.
    pub fn read_all(&self) -> io::Result<Bytes> {
        let reply = self.repeated(|store, key| async move { store.get(&key).await?.bytes().await })?;
        reply.map_err(|error| self.failure(&error))
    }

    /// Copies all of it, in one reply, to an empty file, which is left at its start.
    pub fn download(&self, file: &File) -> io::Result<ObjectVersion> {
        let shared = Arc::new(file.try_clone()?);
        let reply = self.repeated(|store, key| {
            let mut file = shared.clone();
            async move {
                let reply = store.get(&key).await?;
                let (version, mut body) = (version_of(&reply.meta), reply.into_stream());
                let mut written = file.set_len(0).and_then(|()| file.rewind());
                while written.is_ok()
                    && let Some(bytes) = body.try_next().await?
                {
                    written = file.write_all(&bytes);
                }
                Ok(written.and_then(|()| file.rewind()).map(|()| version))
            }
        })?;
        reply.map_err(|error| self.failure(&error))?
    }

    fn repeated<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        make: impl Fn(Arc<dyn ObjectStore>, Key) -> F,
    ) -> io::Result<object_store::Result<T>> {
        for _ in 1..TRIES_AT_A_BROKEN_REPLY.min(self.client.settings.retries.max_retries + 1) {
            match self.request(&make)? {
                Err(error) if messages::is_broken_reply(&error) => {}
                outcome => return Ok(outcome),
            }
        }
        self.request(make)
    }
}
