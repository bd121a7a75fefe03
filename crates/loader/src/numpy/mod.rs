//! NumPy's `.npy` and `.npz`. Each element is a row, in C order.

mod array;
mod checksum;
mod values;

use std::ops::Range;

use bineval_core::memory::{Consumer, Reservation};
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use self::array::{Array, View};
use self::checksum::Checksum;
use self::values::{ElementValues, Elements};
use crate::archive::{Archive, Member};
use crate::decode::{BATCH_ROWS, Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::names::Binding;
use crate::path::Step;
use crate::source::ByteSource;
use crate::spares::Spares;

const FORMAT: &str = "NumPy";
/// The most that a task reads of one array, so that it stays in cache.
const TASK_BYTES: u64 = 1 << 19;

pub(crate) struct NumpyDecoder<'a> {
    projection: Projection<'a>,
    binding: Binding,
    arrays: Vec<Array>,
    columns: Vec<Selected>,
    rows: u64,
    buffers: Spares<Vec<u8>>,
}

/// What one of the binding's paths leads to.
struct Selected {
    field: usize,
    path: Vec<Step>,
    name: String,
    /// Its place among the arrays.
    array: usize,
    view: View,
    /// All its bytes, if neighbours in C order are far apart in the file.
    in_memory: Option<(Vec<u8>, Reservation)>,
}

type DecoderAndTasks<'a> = (NumpyDecoder<'a>, Box<dyn Iterator<Item = Positioned<Range<u64>>> + Send>);

pub(crate) fn open_npy<'a>(
    projection: Projection<'a>,
    source: &ByteSource,
) -> Result<DecoderAndTasks<'a>, Error> {
    let array = Array::open(source.clone(), 0..source.len)?;
    let fields = array.field_names();
    if !fields.is_empty() {
        let binding = projection.bind(&fields)?;
        return open(projection, binding, &fields, vec![array], |_, field| (0, Some(field)));
    }
    let file_name = projection.part.path.file_name().unwrap_or_default().to_string_lossy();
    let names = [file_name.rsplit_once(".npy").map_or(&*file_name, |(name, _)| name).to_owned()];
    open(projection, projection.bind(&names)?, &names, vec![array], |_, _| (0, None))
}

/// `None` for any other archive, and for structured arrays that are each a table of their own.
pub(crate) fn open_npz<'a>(
    projection: Projection<'a>,
    archive: &Archive,
) -> Result<Option<DecoderAndTasks<'a>>, Error> {
    // An array may be called `_y`, so only what macOS adds is passed over.
    let members =
        Vec::from_iter(archive.members.iter().filter(|member| !member.name.starts_with("__MACOSX/")));
    let names = members.iter().map(|member| member.name.strip_suffix(".npy").map(str::to_owned));
    let Some(names) = names.collect::<Option<Vec<_>>>().filter(|names| !names.is_empty()) else {
        return Ok(None);
    };
    let unpack = |member: &Member| {
        unpack(projection, archive, member).map_err(|error| error.in_section("member", &member.name))
    };
    let binding = match projection.bind(&names) {
        Err(_) if unpack(members[0]).is_ok_and(|array| projection.bind(&array.field_names()).is_ok()) => {
            return Ok(None);
        }
        binding => binding?,
    };
    let arrays: Vec<_> = binding.fields.par_iter().map(|&field| unpack(members[field])).collect();
    open(projection, binding, &names, arrays.into_iter().collect::<Result<_, _>>()?, |place, _| (place, None))
        .map(Some)
}

fn unpack(projection: Projection, archive: &Archive, member: &Member) -> Result<Array, Error> {
    if let Some(bytes) = member.stored.clone() {
        let mut array = Array::open(archive.source.clone(), bytes.clone())?;
        array.checksum = Some(Checksum::new(bytes, member.checksum));
        return Ok(array);
    }
    let copy = archive
        .read(member, |contents| Ok(ByteSource::spool(contents, projection.options.spill_dir.as_deref())?))?;
    Ok(Array::open(copy.clone(), 0..copy.len)?)
}

/// `locate` is given a field's places in the binding and in `names`. It says which array has it, and as which field.
fn open<'a>(
    projection: Projection<'a>,
    binding: Binding,
    names: &[String],
    arrays: Vec<Array>,
    locate: impl Fn(usize, usize) -> (usize, Option<usize>),
) -> Result<DecoderAndTasks<'a>, Error> {
    let select = |(field, path): (usize, &[Step])| {
        let (array, own_field) = locate(field, binding.fields[field]);
        let name =
            path.iter().fold(names[binding.fields[field]].clone(), |name, step| format!("{name}{step}"));
        let view = arrays[array]
            .view(&name, own_field, path)
            .map_err(|fault| Error::from(fault).in_column(&name))?;
        if view.size_of_element() == 0 {
            return Err(Error::from(Fault::ColumnType(view.dtype.to_string())).in_column(&name));
        }
        Ok(Selected { field, path: path.to_vec(), name, array, view, in_memory: None })
    };
    let mut columns = binding.paths().into_iter().map(select).collect::<Result<Vec<_>, Error>>()?;
    let rows = common_shape(&columns)?.iter().fold(1, |rows: u64, &len| rows.saturating_mul(len));
    for column in columns.iter_mut().filter(|column| rows > 0 && column.view.even_stride().is_none()) {
        let bytes = column.bytes_of(0..rows);
        let memory = projection.options.memory.reserve(Consumer::Unspillable, len_of(&bytes));
        column.in_memory = Some((arrays[column.array].source.read(bytes.start, len_of(&bytes))?, memory));
    }
    let widest = columns.iter().filter_map(|column| column.view.even_stride()).max().unwrap_or(0);
    let task_rows = (TASK_BYTES / widest.max(1)).clamp(1, 4 * BATCH_ROWS as u64);
    let tasks = (0..rows.div_ceil(task_rows))
        .map(move |task| (task, Ok(task * task_rows..rows.min((task + 1) * task_rows))));
    Ok((
        NumpyDecoder { projection, binding, arrays, columns, rows, buffers: Spares::default() },
        Box::new(tasks),
    ))
}

fn common_shape(columns: &[Selected]) -> Result<Vec<u64>, Fault> {
    let Some(first) = columns.first() else { return Ok(vec![0]) };
    let Some(other) = columns.iter().find(|column| column.view.shape() != first.view.shape()) else {
        return Ok(first.view.shape());
    };
    let hint = [(first, other), (other, first)]
        .into_iter()
        .find(|(longer, shorter)| {
            longer.view.shape().split_last().is_some_and(|(_, rest)| rest == shorter.view.shape())
        })
        .map(|(longer, _)| {
            format!(". Pick an element of the last axis, as in '{}[1]'", longer.name.escape_debug())
        });
    let [first, other] = [first, other]
        .map(|column| format!("{} is {:?}", quoted(column.name.as_bytes()), column.view.shape()));
    Err(Fault::Usage(format!("the columns differ in shape: {first} and {other}{}", hint.unwrap_or_default())))
}

fn len_of(range: &Range<u64>) -> usize {
    usize::try_from(range.end - range.start).unwrap_or(usize::MAX)
}

impl Selected {
    /// From the first of some rows to the last.
    fn bytes_of(&self, rows: Range<u64>) -> Range<u64> {
        let view = &self.view;
        view.start + view.offset_of(rows.start)
            ..view.start + view.offset_of(rows.end - 1) + view.size_of_element() as u64
    }

    /// `bytes` are those of the file from `start`, and hold these rows.
    fn values(&self, rows: Range<u64>, bytes: &[u8], start: u64) -> Result<ElementValues, Fault> {
        let own = self.bytes_of(rows);
        let stride = len_of(&(0..self.view.even_stride().unwrap_or_default()));
        Elements {
            bytes: &bytes[len_of(&(start..own.start))..][..len_of(&own)],
            stride,
            dtype: &self.view.dtype,
        }
        .values()
    }

    fn values_in_memory(&self, rows: Range<u64>, all: &[u8]) -> Result<ElementValues, Fault> {
        let size = self.view.size_of_element();
        let mut bytes = Vec::with_capacity(len_of(&rows) * size);
        rows.for_each(|row| bytes.extend(&all[len_of(&(0..self.view.offset_of(row)))..][..size]));
        Elements { bytes: &bytes, stride: size, dtype: &self.view.dtype }.values()
    }
}

impl Decoder for NumpyDecoder<'_> {
    type Task = Range<u64>;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, rows: Range<u64>, output: &dyn Output) -> Result<Vec<Positioned<Range<u64>>>, Error> {
        let values = self.buffers.with(|room| self.values(&rows, room))?;
        output.take(Decoded {
            rows: len_of(&rows),
            field: &|field, path| {
                let place =
                    self.columns.iter().position(|column| column.field == field && column.path == path);
                values[place.expect("each path of the binding has a column")].column()
            },
            is_deleted: &[],
            locate: &|row| Place::Row(rows.start + row as u64 + 1),
            file_bytes: self.projection.bytes_of(len_of(&rows), self.rows),
        })?;
        Ok(Vec::new())
    }

    fn finish(&self) -> Result<(), Error> {
        for (place, array) in self.arrays.iter().enumerate() {
            let column = self.columns.iter().find(|column| column.array == place);
            if let Some((checksum, column)) = array.checksum.as_ref().zip(column) {
                checksum.check(&array.source).map_err(|fault| Error::from(fault).in_column(&column.name))?;
            }
        }
        Ok(())
    }
}

impl NumpyDecoder<'_> {
    fn values(&self, rows: &Range<u64>, room: &mut Vec<u8>) -> Result<Vec<ElementValues>, Error> {
        // Those of one array in C order lie among each other, and share a read.
        let share_a_read = |a: &Selected, b: &Selected| {
            a.array == b.array
                && !self.arrays[a.array].is_fortran
                && a.in_memory.is_none()
                && b.in_memory.is_none()
        };
        let mut values = Vec::new();
        for group in self.columns.chunk_by(share_a_read) {
            let in_column = |column: &Selected, fault| Error::from(fault).in_column(&column.name);
            if let Some((all, _)) = &group[0].in_memory {
                values.push(
                    group[0]
                        .values_in_memory(rows.clone(), all)
                        .map_err(|fault| in_column(&group[0], fault))?,
                );
                continue;
            }
            let ranges = group.iter().map(|column| column.bytes_of(rows.clone()));
            let range = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
            let array = &self.arrays[group[0].array];
            let bytes = array.source.read_into(range.start, len_of(&range), room)?;
            array.checksum.iter().for_each(|checksum| checksum.add(range.start, bytes));
            for column in group {
                values.push(
                    column
                        .values(rows.clone(), bytes, range.start)
                        .map_err(|fault| in_column(column, fault))?,
                );
            }
        }
        Ok(values)
    }
}
