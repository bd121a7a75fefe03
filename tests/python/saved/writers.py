"""The bytes of a table in each format, from the libraries that people save them with."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import fastavro
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import xlwt
import zstandard
from odf.namespaces import nsdict
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

from .rows import arrays_of

CALCEXT = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
nsdict[CALCEXT] = "calcext"


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def grid(rows):
    return [rows.column_names, *(list(row.values()) for row in rows.to_pylist())]


def csv(rows):
    return rows.to_pandas().to_csv(index=False).encode()


def ndjson(rows):
    return "".join(json.dumps(row) + "\n" for row in rows.to_pylist()).encode()


def json_array(rows, **options):
    return json.dumps(rows.to_pylist(), **options).encode()


def json_lists(rows, **options):
    return json.dumps(rows.to_pydict(), **options).encode()


def arff(rows):
    kinds = {field.name: "string" if field.type == pa.string() else "numeric" for field in rows.schema}
    attributes = [f"@attribute {name} {kind}" for name, kind in kinds.items()]
    data = [",".join(map(repr, row)) for row in grid(rows)[1:]]
    return "\n".join(["@relation scores", *attributes, "@data", *data, ""]).encode()


def parquet(rows, **options):
    return written(lambda file: pyarrow.parquet.write_table(rows, file, **options))


def arrow(rows):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, rows.schema) as writer:
        writer.write_table(rows, max_chunksize=17)
    return sink.getvalue().to_pybytes()


def orc(rows, **options):
    return written(lambda file: pyarrow.orc.write_table(rows, file, **options))


def avro_type(kind, name):
    if pa.types.is_struct(kind):
        fields = [
            {"name": each.name, "type": ["null", avro_type(each.type, name + each.name)]} for each in kind
        ]
        return {"type": "record", "name": name, "fields": fields}
    if pa.types.is_map(kind):
        return {"type": "map", "values": ["null", avro_type(kind.item_type, name)]}
    if pa.types.is_list(kind):
        return {"type": "array", "items": ["null", avro_type(kind.value_type, name)]}
    return {pa.int64(): "long", pa.float64(): "double", pa.string(): "string"}[kind]


def avro_of(schema, records, **options):
    return written(
        lambda file: fastavro.writer(file, schema, records, sync_marker=b"0123456789abcdef", **options)
    )


def avro(rows, **options):
    schema = avro_type(pa.struct(rows.schema), "row")
    return avro_of(schema, rows.to_pylist(maps_as_pydicts="strict"), **options)


def varint(number):
    number, digits = 2 * number, []
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    return bytes([*digits, number])


def records(rows):
    return np.rec.fromarrays(list(arrays_of(rows).values()), names=rows.column_names)


def npy(array):
    return written(lambda file: np.save(file, array))


def npz(arrays, save=np.savez):
    return written(lambda file: save(file, **arrays))


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    return written(book.save)


def xls(**sheets):
    book, as_date = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for name, lines in sheets.items():
        sheet = book.add_sheet(name)
        for row, line in enumerate(lines):
            for column, value in enumerate(line):
                if value in ("#N/A", "#DIV/0!"):
                    sheet.row(row).set_cell_error(column, {"#N/A": 0x2A, "#DIV/0!": 0x07}[value])
                else:
                    sheet.write(row, column, value, *[as_date] * hasattr(value, "year"))
    return written(book.save)


def ods_cell(value):
    if value is None:
        return TableCell()
    if value in ("#N/A", "#DIV/0!"):
        # As LibreOffice writes the result of a formula that fails.
        cell = TableCell(valuetype="string", stringvalue="", formula="of:=1/0")
        cell.attributes[CALCEXT, "value-type"] = "error"
    elif isinstance(value, str):
        cell = TableCell(valuetype="string")
    elif hasattr(value, "year"):
        cell = TableCell(valuetype="date", datevalue=value.isoformat())
    else:
        cell = TableCell(valuetype="float", value=value)
    cell.addElement(P(text=str(value)))
    return cell


def ods(**sheets):
    book = OpenDocumentSpreadsheet()
    for name, lines in sheets.items():
        book.spreadsheet.addElement(sheet := Table(name=name))
        for line in lines:
            sheet.addElement(row := TableRow())
            for value in line:
                row.addElement(ods_cell(value))
    return written(book.write)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return file.getvalue()


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(content, name, old, new):
    """An archive in one member of which the first `old` is replaced."""
    members = members_of(content)
    assert old in members[name]
    return zipped(members | {name: members[name].replace(old, new, 1)})


BOOKS = {"xlsx": xlsx, "xls": xls, "ods": ods}
CODECS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstandard.compress}
FORMATS = {
    "json-array": json_array,
    "json-lists": json_lists,
    "arff": arff,
    "npy": lambda rows: npy(records(rows)),
    "npz": lambda rows: npz(arrays_of(rows)),
    "npz-deflated": lambda rows: npz(arrays_of(rows), np.savez_compressed),
    "orc": orc,
    "orc-zlib": lambda rows: orc(rows, compression="zlib"),
    "avro": avro,
    "avro-deflate": lambda rows: avro(rows, codec="deflate"),
    "xlsx": lambda rows: xlsx(scores=grid(rows)),
    "xls": lambda rows: xls(scores=grid(rows)),
    "ods": lambda rows: ods(scores=grid(rows)),
    "zip": lambda rows: zipped({"a.csv": csv(rows[:5]), "b.csv": csv(rows[5:])}),
    "bzip2": lambda rows: bz2.compress(csv(rows)),
    "xz": lambda rows: lzma.compress(csv(rows)),
}
