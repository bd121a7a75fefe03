//! Stands in for `client` in a build without it. No client can be made, so no [`Object`] exists.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::PathBuf;

use bineval_model::request::StorageOptions;
use bytes::Bytes;

use crate::address::Address;
use crate::{Entry, Object, ObjectVersion, Replacing, refusal};

pub(crate) enum Client {}

impl Client {
    pub(crate) fn connect(_: &Address, _: &StorageOptions) -> io::Result<Self> {
        Err(refusal("a URL needs the cargo feature `stores` of bineval"))
    }
}

impl Object {
    pub fn location(&self) -> PathBuf {
        match *self.client {}
    }

    pub fn version(&self) -> io::Result<Option<ObjectVersion>> {
        match *self.client {}
    }

    pub fn entries(&self) -> io::Result<Vec<Entry>> {
        match *self.client {}
    }

    pub fn holds_anything(&self) -> io::Result<bool> {
        match *self.client {}
    }

    pub fn read(&self, _: Range<u64>, _: &ObjectVersion) -> io::Result<(Bytes, ObjectVersion)> {
        match *self.client {}
    }

    pub fn download(&self, _: &File) -> io::Result<ObjectVersion> {
        match *self.client {}
    }

    pub fn upload(&self, _: &File, _: &Replacing) -> io::Result<ObjectVersion> {
        match *self.client {}
    }
}
