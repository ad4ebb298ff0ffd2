//! Amounts of memory, and the grid's step, as the command line gives them.

/// Bytes, from a number with an optional unit. Every unit is a power of 1024.
pub fn parse_bytes(text: &str) -> Result<u64, &'static str> {
    const EXPECTED: &str = "expected a size such as 512M or 8G";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.to_ascii_uppercase().as_str() {
        "" | "B" => 0,
        "K" | "KB" | "KIB" => 1,
        "M" | "MB" | "MIB" => 2,
        "G" | "GB" | "GIB" => 3,
        "T" | "TB" | "TIB" => 4,
        _ => return Err(EXPECTED),
    };
    let number = number.trim().parse::<f64>().ok().filter(|&number| number > 0.0).ok_or(EXPECTED)?;
    Ok((number * 1024f64.powi(power)) as u64)
}

/// The exponent of the largest power of two that is at most the step.
pub fn parse_step(text: &str) -> Result<i32, &'static str> {
    let step = text.parse::<f64>().ok().filter(|step| (1e-30..=1e30).contains(step));
    step.map(|step| step.log2().floor() as i32).ok_or("expected a length above 0, such as 0.001")
}

/// The most memory that this process has had resident, where the system tells.
pub fn peak_memory() -> Option<u64> {
    let status = cfg!(target_os = "linux").then(|| std::fs::read_to_string("/proc/self/status"))?.ok()?;
    parse_bytes(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_have_binary_units_and_steps_round_down() {
        assert_eq!(["100", "2k", "1.5GiB", "8 GB"].map(parse_bytes), [100, 2048, 3 << 29, 8 << 30].map(Ok));
        assert!(["", "G", "-1M", "0", "8X", "nan"].iter().all(|text| parse_bytes(text).is_err()));
        assert_eq!(["0.001", "0.25", "3"].map(parse_step), [-10, -2, 1].map(Ok));
        assert!(["0", "-1", "inf", "nan"].iter().all(|text| parse_step(text).is_err()));
    }
}
