//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Files in S3, GCS, Azure and on the web. Every call blocks, and may be made on any thread. No error holds a
//! secret or a URL, so the caller says which file it is of.

mod address;
#[cfg_attr(feature = "clouds", path = "client/mod.rs")]
#[cfg_attr(not(feature = "clouds"), path = "no_client.rs")]
mod client;
mod parallel;
mod version;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use bineval_core::lock;
use bineval_model::Cancellation;
use bineval_model::request::StorageOptions;

use self::address::{Address, Service};
use self::client::Client;
#[cfg(feature = "clouds")]
pub use self::client::{explain, runtime};
pub use self::parallel::{REQUESTS_AT_ONCE, map_in_parallel};
pub use self::version::{CHANGED, ObjectVersion, REPLACED_MEANWHILE};

/// The stores of one run. Each is set up at its first URL, and clones share them.
#[derive(Clone, Default)]
pub struct Stores {
    options: StorageOptions,
    clients: Arc<Mutex<HashMap<String, Arc<Client>>>>,
    cancellations: Vec<Cancellation>,
}

impl Stores {
    pub fn new(options: &StorageOptions) -> Self {
        Self { options: options.clone(), ..Self::default() }
    }

    /// The same stores, whose calls also give up once this is cancelled.
    #[must_use]
    pub fn stopped_by(&self, cancellation: &Cancellation) -> Self {
        let mut stores = self.clone();
        stores.cancellations.push(cancellation.clone());
        stores
    }

    /// The file or the prefix at a URL, which need not exist.
    pub fn object(&self, url: &Path) -> io::Result<Object> {
        let address = Address::parse(url)?;
        let mut clients = lock(&self.clients);
        let client = match clients.get(&address.root) {
            Some(client) => client.clone(),
            None => Arc::new(Client::connect(&address, &self.options)?),
        };
        clients.insert(address.root.clone(), client.clone());
        Ok(Object { client, address, stores: self.clone() })
    }

    pub fn is_stopped(&self) -> bool {
        self.cancellations.iter().any(|cancellation| cancellation.check().is_err())
    }
}

/// A file, or a prefix that stands for a folder. What can be done with it is in `client`.
#[derive(Clone)]
#[cfg_attr(not(feature = "clouds"), expect(dead_code))]
pub struct Object {
    client: Arc<Client>,
    address: Address,
    stores: Stores,
}

/// What is directly under a prefix.
pub struct Entry {
    pub name: String,
    /// `None` for a folder.
    pub version: Option<ObjectVersion>,
}

/// What an upload may take the place of.
#[derive(Clone)]
pub enum Replacing {
    Anything,
    Nothing,
    Only(ObjectVersion),
}

impl Object {
    /// Such a file has no folder, and cannot be written.
    pub fn is_on_the_web(&self) -> bool {
        self.address.service == Service::Web
    }

    /// The URL of its bucket, and its key in that.
    pub fn bucket_and_key(&self) -> (&str, &str) {
        (&self.address.root, &self.address.key)
    }
}

fn refusal(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message.into())
}
