//! Writing a desync report as a folder of files.

use super::recording::{create_numbered, spare_disk_bytes, timestamp};
use crate::replay::{EXTENSION, StateDump};
use crate::session::DesyncReport;
use crate::sim::Simulation;
use crate::state::Image;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

const MAX_LISTED_FIELDS: usize = 200;
/// A larger state is only in the report's replay.
const MAX_DUMPED_STATE_BYTES: usize = 1 << 20;

pub(super) fn save<G: Simulation>(report: &DesyncReport<G>, reports: &Path) -> io::Result<PathBuf> {
    if spare_disk_bytes(reports) < report.replay.len() as u64 {
        return Err(io::Error::other("the disk is nearly full"));
    }
    let name = format!("{}_tick-{}", timestamp(), report.tick);
    let ((), folder) = create_numbered(&reports.join(name), |path| fs::create_dir(path))?;
    fs::write(folder.join("report.txt"), describe(report))?;
    fs::write(folder.join("step").with_extension(EXTENSION), &report.replay)?;
    let guest = Some((&*report.guest_state, &report.guest_platform));
    for (name, side) in [
        ("guest.json", guest),
        ("host.json", report.host_state.as_ref().zip(report.host_platform.as_ref())),
    ] {
        if let Some((state, platform)) =
            side.filter(|(state, _)| Image::of(*state).size_bytes() <= MAX_DUMPED_STATE_BYTES)
        {
            fs::write(
                folder.join(name),
                StateDump::of(report.tick, state, platform.clone()).to_json(),
            )?;
        }
    }
    Ok(folder)
}

fn describe<G: Simulation>(report: &DesyncReport<G>) -> String {
    let host =
        report.host_platform.as_ref().map_or("it did not answer".to_owned(), ToString::to_string);
    let mut text = format!(
        "{} desynced at tick {}.\n\nhost:  {host}\nguest: {}\n\n",
        G::NAME,
        report.tick,
        report.guest_platform
    );
    let differences = report.differences();
    _ = match report.host_state {
        Some(_) => writeln!(text, "Fields that differ ({}), as host != guest:", differences.len()),
        None => writeln!(
            text,
            "The host's state did not arrive. Inspect step.{EXTENSION} on both machines."
        ),
    };
    differences
        .iter()
        .take(MAX_LISTED_FIELDS)
        .for_each(|difference| _ = writeln!(text, "  {difference}"));
    text + &format!(
        "\nstep.{EXTENSION} repeats the step, from the last state on which both agreed.\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::netsim::{Network, Profile};
    use crate::replay::verify;
    use crate::session::{Hosting, Options};
    use crate::sim::RandomInputs;
    use crate::sim::toy::Sum;

    #[test]
    fn a_report_names_the_field_and_earlier_reports_do_not_keep_it_out() {
        let (mut network, player) =
            (Network::<Sum>::new(1), || Options::player(Default::default()));
        let host = network.host(Hosting::new((), 0), player(), RandomInputs::new(1));
        let guest = network.join(host, &Profile::REGIONAL, player(), RandomInputs::new(2));
        network.run_for_ms(2000);
        network.corrupt(guest, |state| state.total ^= 64);
        network.run_for_ms(1000);
        let report = network.act(guest, |session, _| session.take_reports()).remove(0);

        let reports = tempfile::tempdir().unwrap();
        let folder = save(&report, reports.path()).unwrap();
        let text = fs::read_to_string(folder.join("report.txt")).unwrap();
        let (theirs, ours) = (report.guest_state.total ^ 64, report.guest_state.total);
        assert!(text.contains(&format!("total: {theirs} != {ours}")), "{text}");
        assert!(folder.join("host.json").exists() && folder.join("guest.json").exists());
        assert_eq!(
            verify::<Sum>(&fs::read(folder.join("step.replay")).unwrap()[..])
                .unwrap()
                .last_good_tick,
            report.tick
        );
        (0..30).for_each(|_| _ = save(&report, reports.path()).unwrap());
        assert_eq!(reports.path().read_dir().unwrap().count(), 31);
    }
}
