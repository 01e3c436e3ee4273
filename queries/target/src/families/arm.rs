/// The usual spelling of a big-endian triple that has `eb` after its version, as `armv7eb` and `arm64eb` do.
pub(super) fn respell_big_endian(triple: &str) -> Option<String> {
    let (arch, system) = triple.split_at(triple.find('-').unwrap_or(triple.len()));
    match arch.strip_suffix("eb")? {
        "arm64" => Some(format!("aarch64_be{system}")),
        little => {
            let (set @ ("arm" | "thumb"), version) = little.split_once('v')? else { return None };
            Some(format!("{set}ebv{version}{system}"))
        }
    }
}
