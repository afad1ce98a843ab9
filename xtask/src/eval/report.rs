//! Collects results for the terminal, the JSON file and the HTML page at once.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::plot::escape;

const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:1180px;margin:2em auto;padding:0 1em;color:#1c2128}\
p{max-width:50em}h2{margin-top:1.8em}table{border-collapse:collapse;font-variant-numeric:tabular-nums}\
td,th{padding:.2em .8em;text-align:right;border-bottom:1px solid #d8dee4}td:first-child,th:first-child{text-align:left}\
svg{border:1px solid #d8dee4}.row{display:flex;flex-wrap:wrap;gap:14px}figure{margin:0;width:min-content}figcaption{font-size:13px;color:#57606a}";

#[derive(Default)]
pub(super) struct Report {
    body: String,
    results: Map<String, Value>,
    /// The percentages that must not fall from one commit to the next.
    pub(super) accuracies: BTreeMap<String, f64>,
    is_quiet: bool,
}

impl Report {
    /// A report that prints no tables.
    pub(super) fn quiet() -> Self {
        Self { is_quiet: true, ..Self::default() }
    }

    pub(super) fn section(&mut self, title: &str, text: &str) {
        self.body += &format!("<h2>{}</h2><p>{}</p>", escape(title), escape(text));
    }

    /// A section with a table, header first, which is also printed.
    pub(super) fn table(&mut self, title: &str, text: &str, rows: &[Vec<String>]) {
        self.section(title, text);
        if !self.is_quiet {
            println!("\n{title}");
            print_table(rows);
        }
        self.body += "<table>";
        for (number, row) in rows.iter().enumerate() {
            let tag = if number == 0 { "th" } else { "td" };
            let cells: String =
                row.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect();
            self.body += &format!("<tr>{cells}</tr>");
        }
        self.body += "</table>";
    }

    /// Drawings side by side, each as SVG with its caption.
    pub(super) fn figures(&mut self, figures: impl IntoIterator<Item = (String, String)>) {
        let figure = |(svg, caption): (String, String)| {
            format!("<figure>{svg}<figcaption>{}</figcaption></figure>", escape(&caption))
        };
        self.body += &format!(
            "<div class=row>{}</div>",
            figures.into_iter().map(figure).collect::<String>()
        );
    }

    pub(super) fn record(&mut self, name: &str, results: impl Serialize) -> serde_json::Result<()> {
        self.results.insert(name.to_owned(), serde_json::to_value(results)?);
        Ok(())
    }

    pub(super) fn json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(&self.results)
    }

    pub(super) fn html(&self) -> String {
        format!(
            "<!doctype html><html lang=en><meta charset=utf-8><title>vote: evaluation</title><style>{STYLE}</style><h1>vote: evaluation</h1>{}</html>",
            self.body
        )
    }
}

/// Prints aligned columns: the first to the left, and the others to the right.
pub(crate) fn print_table(rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max().unwrap_or(0)
    };
    for row in rows {
        let rest: String =
            (1..row.len()).map(|column| format!("  {:>1$}", row[column], width(column))).collect();
        println!("  {:1$}{rest}", row[0], width(0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let mut report = Report::default();
        report.table("<b>", "<b>", &[vec!["<b>".to_owned()]]);
        report.figures([(String::new(), "<b>".to_owned())]);
        assert!(!report.html().contains("<b>") && report.html().matches("&lt;b&gt;").count() == 4);
    }
}
