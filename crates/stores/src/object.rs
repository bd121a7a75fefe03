//! One URL in a store. What can be done with it is in `client`.

use std::sync::Arc;

use crate::address::{Address, Service};
use crate::client::Client;
use crate::{ObjectVersion, Stores};

/// A file, or a prefix that stands for a folder.
#[derive(Clone)]
#[cfg_attr(not(feature = "clouds"), expect(dead_code))]
pub struct Object {
    pub(crate) client: Arc<Client>,
    pub(crate) address: Address,
    pub(crate) stores: Stores,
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
