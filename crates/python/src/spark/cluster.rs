//! A cluster as a Python object, whose methods are those of the engine's trait.

use std::ops::RangeInclusive;

use bineval_engine::distributed::{Cluster, Kind, Message, Records};
use bineval_model::{Error, ErrorKind};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

pub(super) struct PythonCluster {
    cluster: Py<PyAny>,
    /// Whatever it has made of each [`Records`].
    tables: Vec<Py<PyAny>>,
    failure: Option<PyErr>,
}

impl PythonCluster {
    pub(super) fn new(cluster: Py<PyAny>) -> Self {
        Self { cluster, tables: Vec::new(), failure: None }
    }

    /// What it raised, which the engine's error only stands for.
    pub(super) fn into_failure(self) -> Option<PyErr> {
        self.failure
    }

    fn call<R>(
        &mut self,
        method: &str,
        arguments: impl for<'py> PyCallArgs<'py>,
        take: impl FnOnce(Bound<PyAny>) -> PyResult<R>,
    ) -> Result<R, Error> {
        let outcome = Python::attach(|py| take(self.cluster.bind(py).call_method1(method, arguments)?));
        outcome.map_err(|failure| {
            self.failure = Some(failure);
            Error::new(ErrorKind::Resource, "the cluster failed")
        })
    }

    fn derive(&mut self, method: &str, arguments: impl for<'py> PyCallArgs<'py>) -> Result<Records, Error> {
        let table = self.call(method, arguments, |table| Ok(table.unbind()))?;
        self.tables.push(table);
        Ok(Records(self.tables.len() - 1))
    }

    fn table(&self, records: Records) -> Py<PyAny> {
        Python::attach(|py| self.tables[records.0].clone_ref(py))
    }
}

impl Cluster for PythonCluster {
    fn workers(&mut self) -> Result<usize, Error> {
        self.call("workers", (), |count| count.extract())
    }

    fn page_bytes(&mut self) -> Result<usize, Error> {
        self.call("page_bytes", (), |bytes| bytes.extract())
    }

    fn read_table(&mut self, step: Message) -> Result<Records, Error> {
        self.derive("read_table", (step,))
    }

    fn read_files(&mut self, step: Message, tasks: Vec<Message>) -> Result<Records, Error> {
        self.derive("read_files", (step, tasks))
    }

    fn perform(&mut self, records: Records, step: Message) -> Result<Records, Error> {
        self.derive("perform", (self.table(records), step))
    }

    fn select(&mut self, records: Records, kinds: RangeInclusive<Kind>) -> Result<Records, Error> {
        self.derive("select", (self.table(records), "kind", *kinds.start() as u8, *kinds.end() as u8))
    }

    fn select_keys(&mut self, records: Records, keys: RangeInclusive<u64>) -> Result<Records, Error> {
        self.derive("select", (self.table(records), "key", *keys.start(), *keys.end()))
    }

    fn shuffle(&mut self, records: &[Records], keys: usize) -> Result<Records, Error> {
        self.derive("shuffle", (Vec::from_iter(records.iter().map(|&records| self.table(records))), keys))
    }

    fn keep(&mut self, records: Records) -> Result<(), Error> {
        self.call("keep", (self.table(records),), |_| Ok(()))
    }

    fn release(&mut self, records: Records) -> Result<(), Error> {
        self.call("release", (self.table(records),), |_| Ok(()))
    }

    fn collect(&mut self, records: Records) -> Result<Vec<(u64, Message)>, Error> {
        let found: Vec<(u64, PyBackedBytes)> =
            self.call("collect", (self.table(records),), |found| found.extract())?;
        Ok(found.into_iter().map(|(key, message)| (key, message.to_vec())).collect())
    }

    fn collect_merged(&mut self, records: Records, step: Message) -> Result<Vec<Message>, Error> {
        let found: Vec<PyBackedBytes> =
            self.call("collect_merged", (self.table(records), step), |found| found.extract())?;
        Ok(found.iter().map(|message| message.to_vec()).collect())
    }
}
