//! The page of `discover`: the words and tables of its report, in the style of the other pages.

use std::io::Write;

use anyhow::Result;
use bineval_model::{Finding, Report};

use crate::output::{self, Format};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Where the model fails - bineval</title>"#;

const OWN_STYLE: &str = "section { overflow-x: auto; }
h4 { margin: 18px 0 6px; font-size: 17px; overflow-wrap: anywhere; }
section p { margin: 4px 0; }
section table { width: auto; margin-top: 8px; }
section th, section td { padding: 3px 16px 3px 0; }";

pub(crate) fn write_findings_page(report: &Report<Finding>, page: &mut impl Write) -> Result<()> {
    writeln!(page, "{HEAD}\n<style>\n{}\n{OWN_STYLE}\n</style>\n</head>", include_str!("page.css"))?;
    writeln!(page, "<body>\n<header><h1>Where the model fails</h1></header>\n<section>")?;
    output::write(report, Format::Notebook, 1, page)?;
    writeln!(page, "</section>\n<footer>bineval {}</footer>\n</body>\n</html>", env!("CARGO_PKG_VERSION"))?;
    Ok(())
}
