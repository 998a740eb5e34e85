//! The `holdout` program.

fn main() -> std::process::ExitCode {
    holdout::main()
}
