//! A Delta table, whose log delta_kernel replays. It refuses a table with a feature that it does not know.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use bineval_model::location::is_url;
use bineval_model::{TableFormat, TableVersion};
use bineval_stores::{Object, explain, runtime};
use delta_kernel::expressions::Scalar;
use delta_kernel::object_store::local::LocalFileSystem;
use delta_kernel::scan::state::ScanFile;
use delta_kernel::scan::{Scan, StatsOptions};
use delta_kernel::schema::{DataType, MetadataValue, PrimitiveType, StructField};
use delta_kernel::table_features::ColumnMappingMode;
use delta_kernel::{Engine, KernelError, KernelResult};
use delta_kernel_default_engine::DefaultEngineBuilder;
use delta_kernel_default_engine::executor::tokio::TokioMultiThreadExecutor;
use url::{Position, Url};

use crate::files::{TableFiles, invalid, no_such_version, percent_decoded};
use crate::{DeletionVector, LiveFile, Snapshot, TableColumn, Value, Widening};

const PHYSICAL_NAME: &str = "delta.columnMapping.physicalName";

pub(crate) fn read(files: &TableFiles, version: Option<i64>) -> io::Result<Snapshot> {
    let kernel = Arc::new(Kernel::new(files)?);
    let version = version.map(|number| {
        u64::try_from(number).map_err(|_| no_such_version(format!("it has no version {number}")))
    });
    let version = version.transpose()?;
    let (scan, found) = kernel.run(move |kernel| kernel.scan(version)).map_err(|error| match version {
        Some(version) => io::Error::new(error.kind(), format!("version {version} cannot be read: {error}")),
        None => error,
    })?;
    // The kernel takes such a file, which a crash can leave, for a commit that changes nothing.
    let commits = &scan.snapshot().log_segment().listed.ascending_commit_files;
    if let Some(commit) = commits.iter().find(|commit| commit.location.size == 0) {
        return Err(invalid(format!("its commit {} is empty", commit.filename)));
    }
    let mode = scan.snapshot().table_properties().column_mapping_mode.unwrap_or(ColumnMappingMode::None);
    let fields = || scan.logical_schema().fields();
    let is_partition =
        |field: &&StructField| scan.physical_schema().field(stored_name(field, mode)).is_none();
    let partition_fields = Vec::from_iter(fields().filter(is_partition));
    let live = |file: ScanFile| {
        let value = |field: &&StructField| {
            let text = file.partition_values.get(stored_name(field, mode));
            Ok((field.name.clone(), partition_value(field, text.map_or("", String::as_str))?))
        };
        Ok(LiveFile {
            path: kernel.path_of(&file.path)?,
            size: file.size.try_into().map_err(invalid)?,
            partition: partition_fields.iter().map(value).collect::<io::Result<_>>()?,
            deletion_vector: file.dv_info.has_vector().then(|| kernel.deletion_vector(file)),
            ..LiveFile::default()
        })
    };
    Ok(Snapshot {
        version: Some(TableVersion {
            format: TableFormat::Delta,
            version: scan.snapshot().version().cast_signed(),
        }),
        columns: Some(fields().map(|field| column(field, mode)).collect()),
        files: found.into_iter().map(live).collect::<io::Result<_>>()?,
        delete_files: Vec::new(),
    })
}

struct Kernel {
    engine: Box<dyn Engine>,
    root: Url,
    /// The root, if it is in a store.
    object: Option<Object>,
    files: TableFiles,
}

impl Kernel {
    fn new(files: &TableFiles) -> io::Result<Self> {
        let object = is_url(&files.root).then(|| files.stores.object(&files.root)).transpose()?;
        let no_url = |()| invalid("its folder has no URL");
        let root = match &object {
            Some(object) => {
                let (bucket, key) = object.bucket_and_key();
                let mut root = Url::parse(bucket).map_err(invalid)?;
                root.path_segments_mut().map_err(no_url)?.extend(key.split_terminator('/')).push("");
                root
            }
            None => Url::from_directory_path(files.root.canonicalize()?).map_err(no_url)?,
        };
        let store = object.as_ref().map_or_else(|| Arc::new(LocalFileSystem::new()) as _, Object::store);
        let executor = Arc::new(TokioMultiThreadExecutor::new(runtime::handle()?));
        let engine = Box::new(DefaultEngineBuilder::new(store).with_task_executor(executor).build());
        Ok(Self { engine, root, object, files: files.clone() })
    }

    /// On a thread of its own, since the kernel cannot be interrupted, nor be called from a caller's async code.
    fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> KernelResult<T> + Send + 'static,
    ) -> io::Result<T> {
        let kernel = self.clone();
        let task = runtime::handle()?.spawn_blocking(move || bineval_core::quietly(|| work(&kernel)));
        let outcome = runtime::wait_for(task, &self.files.stores)?.ok().flatten();
        outcome.ok_or_else(|| invalid("it is corrupt"))?.map_err(|error| self.explained(error))
    }

    fn explained(&self, error: KernelError) -> io::Error {
        match error {
            KernelError::Backtraced { source, .. } => self.explained(*source),
            KernelError::MissingVersion(version) => no_such_version(format!("there is no version {version}")),
            error => self
                .object
                .as_ref()
                .and_then(|object| explain(&error, object))
                .unwrap_or_else(|| invalid(error)),
        }
    }

    fn scan(&self, version: Option<u64>) -> KernelResult<(Scan, Vec<ScanFile>)> {
        let mut builder = delta_kernel::Snapshot::builder_for(&self.root);
        if let Some(version) = version {
            builder = builder.at_version(version);
        }
        let builder = builder.build(&*self.engine)?.scan_builder();
        let scan = builder.with_stats(StatsOptions::none()).without_row_transforms().build()?;
        let mut files = Vec::new();
        for batch in scan.scan_metadata(&*self.engine)? {
            files = batch?.visit_scan_files(files, Vec::push)?;
        }
        Ok((scan, files))
    }

    /// `logged` is a URL, or a reference from the root.
    fn path_of(&self, logged: &str) -> io::Result<PathBuf> {
        let url = self.root.join(logged).map_err(invalid)?;
        // The scheme is left out, since s3 and s3a are one.
        match url[Position::BeforeUsername..].strip_prefix(&self.root[Position::BeforeUsername..]) {
            Some(relative) => Ok(self.files.under_root(&percent_decoded(relative))),
            None => self.files.elsewhere(&percent_decoded(url.as_str())),
        }
    }

    fn deletion_vector(self: &Arc<Self>, ScanFile { dv_info, .. }: ScanFile) -> DeletionVector {
        let kernel = self.clone();
        Box::new(move || {
            let vector = dv_info.clone();
            let (rows, count) = kernel.run(move |kernel| {
                let rows = vector.get_row_indexes(&*kernel.engine, &kernel.root)?.unwrap_or_default();
                Ok((roaring::RoaringTreemap::from_iter(rows), vector.cardinality()?))
            })?;
            match count == Some(rows.len()) {
                true => Ok(rows),
                false => Err(invalid("it has another number of rows than the log says")),
            }
        })
    }
}

fn stored_name(field: &StructField, mode: ColumnMappingMode) -> &str {
    match field.metadata.get(PHYSICAL_NAME) {
        Some(MetadataValue::String(name)) if mode != ColumnMappingMode::None => name,
        _ => &field.name,
    }
}

fn column(field: &StructField, mode: ColumnMappingMode) -> TableColumn {
    TableColumn {
        name: field.name.clone(),
        id: field
            .column_mapping_id()
            .filter(|_| mode == ColumnMappingMode::Id)
            .and_then(|id| id.try_into().ok()),
        stored_names: vec![stored_name(field, mode).to_owned()],
        default: Value::Null,
        widening: match innermost(&field.data_type) {
            DataType::Primitive(PrimitiveType::Double) => Widening::ToFloat64,
            DataType::Primitive(PrimitiveType::TimestampNtz) => Widening::ToTimestamp,
            _ => Widening::None,
        },
        children: match innermost(&field.data_type) {
            DataType::Struct(children) => children.fields().map(|child| column(child, mode)).collect(),
            _ => Vec::new(),
        },
    }
}

fn innermost(data_type: &DataType) -> &DataType {
    match data_type {
        DataType::Array(list) => innermost(list.element_type()),
        DataType::Map(map) => innermost(map.value_type()),
        other => other,
    }
}

/// Empty text is null.
fn partition_value(field: &StructField, text: &str) -> io::Result<Value> {
    let DataType::Primitive(primitive) = &field.data_type else { return Ok(Value::Unknown) };
    let problem = |_| invalid(format!("the partition value {text:?} is not of the type of {}", field.name));
    Ok(match primitive.parse_scalar(text).map_err(problem)? {
        Scalar::Null(_) => Value::Null,
        Scalar::Boolean(value) => Value::Bool(value),
        Scalar::Byte(value) => Value::Integer(value.into()),
        Scalar::Short(value) => Value::Integer(value.into()),
        Scalar::Integer(value) => Value::Integer(value.into()),
        Scalar::Long(value) => Value::Integer(value),
        Scalar::Float(value) => Value::F32(value),
        Scalar::Double(value) => Value::F64(value),
        Scalar::Date(days) => Value::Date(days),
        Scalar::Timestamp(micros) | Scalar::TimestampNtz(micros) => Value::Timestamp(micros),
        // As a decimal in a file is written, so that both make one slice.
        Scalar::Decimal(_) if text.contains('.') && !text.contains(['e', 'E']) => {
            Value::Text(text.trim_end_matches('0').trim_end_matches('.').to_owned())
        }
        _ => Value::Text(text.to_owned()),
    })
}
