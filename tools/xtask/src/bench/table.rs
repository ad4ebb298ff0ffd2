//! Markdown tables that also line up in a terminal.

use std::fmt;

/// Rows under a heading. Labels are set to the left, and figures to the right.
pub struct Table {
    labels: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// An empty table with these columns.
    pub fn new(labels: &[&str], figures: &[&str]) -> Self {
        Self { labels: labels.len(), rows: vec![labels.iter().chain(figures).map(|name| name.to_string()).collect()] }
    }

    /// Adds a row. A short one ends in empty cells.
    pub fn push(&mut self, cells: impl IntoIterator<Item = String>) {
        let mut row = Vec::from_iter(cells);
        row.resize(self.rows[0].len(), String::new());
        self.rows.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|row| row[column].len()).fold(3, usize::max);
        let rule = |column| "-".repeat(width(column) - 1) + if column < self.labels { "-" } else { ":" };
        let rule: Vec<_> = (0..self.rows[0].len()).map(rule).collect();
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (column, cell) in row.iter().enumerate() {
                match column < self.labels {
                    true => write!(out, "| {cell:<0$} ", width(column))?,
                    false => write!(out, "| {cell:>0$} ", width(column))?,
                }
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }
}

/// A count, with three significant digits once it is large.
pub fn count(value: u64) -> String {
    if value < 10_000 {
        return value.to_string();
    }
    // Each unit starts where the one below it would round to 1000.
    let (unit, suffix) =
        [(1e9, 'G'), (1e6, 'M')].into_iter().find(|(unit, _)| value as f64 >= 0.9995 * unit).unwrap_or((1e3, 'k'));
    let scaled = value as f64 / unit;
    let decimals = usize::from(scaled < 99.95) + usize::from(scaled < 9.995);
    format!("{scaled:.decimals$} {suffix}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up() {
        let mut table = Table::new(&["Scene"], &["Frame", "CPU"]);
        table.push(["terrain", "0.4", "0.12"].map(String::from));
        table.push(["city", "failed"].map(String::from));
        let expected = "| Scene   |  Frame |  CPU |\n\
                        | ------- | -----: | ---: |\n\
                        | terrain |    0.4 | 0.12 |\n\
                        | city    | failed |      |\n";
        assert_eq!(table.to_string(), expected);
    }

    #[test]
    fn large_counts_keep_three_digits() {
        assert_eq!([9_999, 99_856, 999_999, 135_000_000_000].map(count), ["9999", "99.9 k", "1.00 M", "135 G"]);
    }
}
