"""An office's backup system: wrappers around a command-line tool, whose results are its text, logs and tables."""

from collections import namedtuple
from datetime import date, timedelta
from typing import Literal

from react_engine import tool

TODAY = date(2026, 11, 18)

Job = namedtuple("Job", "machine path vault starts keep_days state")
JOBS = {
    "BK-401": Job("alder", "/srv/ledger", "gneiss", "01:15", 90, "enabled"),
    "BK-402": Job("alder", "/var/mail", "basalt", "02:40", 30, "enabled"),
    "BK-403": Job("birch", "/srv/drawings", "quartz", "23:10", 180, "enabled"),
    "BK-404": Job("cedar", "/opt/wiki", "basalt", "03:25", 45, "enabled"),
    "BK-405": Job("damson", "/data/scans", "slate", "22:35", 365, "suspended"),
    "BK-406": Job("elm", "/srv/payroll", "gneiss", "00:50", 400, "enabled"),
    "BK-407": Job("fir", "/home", "quartz", "21:45", 21, "enabled"),
    "BK-408": Job("fir", "/etc", "flint", "04:05", 60, "enabled"),
    "BK-409": Job("fir", "/srv/intranet", "basalt", "04:30", 28, "suspended"),
    "BK-410": Job("hazel", "/data/video", "slate", "20:20", 14, "enabled"),
    "BK-411": Job("juniper", "/srv/crm", "gneiss", "01:55", 120, "enabled"),
    "BK-412": Job("larch", "/var/git", "flint", "02:10", 75, "enabled"),
    "BK-413": Job("maple", "/srv/contracts", "marble", "23:40", 730, "enabled"),
    "BK-414": Job("maple", "/var/log", "flint", "05:15", 10, "enabled"),
    "BK-415": Job("oak", "/data/surveys", "quartz", "22:05", 150, "suspended"),
    "BK-416": Job("poplar", "/opt/helpdesk", "basalt", "03:50", 35, "enabled"),
    "BK-417": Job("rowan", "/data/photos", "marble", "21:25", 270, "enabled"),
    "BK-418": Job("spruce", "/srv/forms", "gneiss", "00:20", 50, "enabled"),
    "BK-419": Job("willow", "/var/voicemail", "slate", "05:45", 25, "enabled"),
    "BK-420": Job("yew", "/srv/timesheets", "marble", "02:55", 200, "enabled"),
}

# Each job's last run: files read, minutes taken, and a warning if there was one.
RUNS = {
    "BK-401": (18342, 12, None),
    "BK-402": (96410, 37, "mailbox jsmith.mbox was locked"),
    "BK-403": (7215, 54, None),
    "BK-404": (3908, 6, "clock skew of 94 seconds"),
    "BK-405": (41277, 83, None),
    "BK-406": (1164, 4, None),
    "BK-407": (254630, 71, "permission denied on /home/guest"),
    "BK-408": (2087, 2, None),
    "BK-409": (5531, 9, None),
    "BK-410": (642, 146, "upload throttled to 40 Mbit/s"),
    "BK-411": (12893, 19, None),
    "BK-412": (68054, 26, "pack.idx changed while it was read"),
    "BK-413": (9476, 15, None),
    "BK-414": (1739, 3, "syslog rotated during the run"),
    "BK-415": (22618, 42, None),
    "BK-416": (30925, 23, None),
    "BK-417": (57301, 98, "vault is over 80 percent full"),
    "BK-418": (4182, 7, None),
    "BK-419": (856, 5, None),
    "BK-420": (6749, 8, None),
}

Snapshot = namedtuple("Snapshot", "job taken gigabytes verified")
SNAPSHOTS = {
    "s8a1f": Snapshot("BK-401", "2026-10-31", 46, "2026-11-13"),
    "s3c7d": Snapshot("BK-401", "2026-11-11", 49, "2026-11-15"),
    "s9e2b": Snapshot("BK-401", "2026-11-18", 52, None),
    "s5d4a": Snapshot("BK-402", "2026-11-10", 213, "2026-11-14"),
    "s1b8e": Snapshot("BK-402", "2026-11-18", 219, None),
    "s7f3c": Snapshot("BK-403", "2026-09-30", 388, "2026-10-25"),
    "s2a6d": Snapshot("BK-403", "2026-10-28", 431, "2026-11-12"),
    "s6c9f": Snapshot("BK-403", "2026-11-10", 407, "2026-11-16"),
    "s4e5b": Snapshot("BK-403", "2026-11-17", 415, None),
    "s0d7a": Snapshot("BK-404", "2026-11-18", 13, None),
    "s8b2c": Snapshot("BK-405", "2026-10-22", 764, "2026-10-27"),
    "s3f6e": Snapshot("BK-406", "2026-10-30", 27, "2026-11-11"),
    "s9a4d": Snapshot("BK-406", "2026-11-18", 29, None),
    "s5c1b": Snapshot("BK-407", "2026-11-17", 582, None),
    "s1e9f": Snapshot("BK-408", "2026-11-18", 2, None),
    "s7d8c": Snapshot("BK-409", "2026-10-26", 34, "2026-10-29"),
    "s2b5a": Snapshot("BK-410", "2026-11-12", 1630, "2026-11-14"),
    "s6f0d": Snapshot("BK-410", "2026-11-17", 1712, None),
    "s4a3e": Snapshot("BK-411", "2026-10-20", 88, "2026-11-10"),
    "s0c6b": Snapshot("BK-411", "2026-11-18", 93, None),
    "s8e7a": Snapshot("BK-412", "2026-11-18", 141, None),
    "s3d1c": Snapshot("BK-413", "2026-08-31", 58, "2026-10-19"),
    "s9b0f": Snapshot("BK-413", "2026-10-15", 63, "2026-11-13"),
    "s5a9e": Snapshot("BK-413", "2026-11-17", 67, None),
    "s1f4d": Snapshot("BK-414", "2026-11-18", 16, None),
    "s7c2e": Snapshot("BK-415", "2026-09-24", 305, "2026-10-21"),
    "s2e8f": Snapshot("BK-416", "2026-11-18", 112, None),
    "s6a7b": Snapshot("BK-417", "2026-10-17", 896, "2026-10-24"),
    "s4d0c": Snapshot("BK-417", "2026-11-17", 948, None),
    "s0f5a": Snapshot("BK-418", "2026-11-18", 22, None),
    "s8c3b": Snapshot("BK-419", "2026-11-18", 9, None),
    "s3a8f": Snapshot("BK-420", "2026-11-18", 31, None),
}

Vault = namedtuple("Vault", "site medium size_tb used_tb")
VAULTS = {
    "gneiss": Vault("Frankfurt", "object storage", 12, 7.4),
    "basalt": Vault("Dublin", "disk array", 8, 5.1),
    "quartz": Vault("Helsinki", "object storage", 40, 23.8),
    "slate": Vault("Zurich", "tape", 90, 61.5),
    "flint": Vault("Lisbon", "disk array", 4, 1.3),
    "marble": Vault("Warsaw", "tape", 30, 25.6),
}

Machine = namedtuple("Machine", "system client admin rack")
MACHINES = {
    "alder": Machine("Debian 12", "5.4.2", "Petra Novak", "R14"),
    "birch": Machine("Ubuntu 24.04", "5.3.8", "Idris Bello", "R22"),
    "cedar": Machine("Rocky 9", "5.4.0", "Sofia Marin", "R17"),
    "damson": Machine("FreeBSD 14", "4.9.6", "Ewan Tulloch", "R31"),
    "elm": Machine("Debian 13", "5.4.1", "Chiara Conti", "R12"),
    "fir": Machine("Ubuntu 22.04", "5.2.7", "Malik Rahman", "R26"),
    "hazel": Machine("AlmaLinux 9", "5.1.3", "Oona Kerrigan", "R35"),
    "juniper": Machine("Debian 12", "5.3.5", "Petra Novak", "R19"),
    "larch": Machine("Fedora 42", "5.4.2", "Idris Bello", "R23"),
    "maple": Machine("Rocky 8", "5.0.9", "Sofia Marin", "R11"),
    "oak": Machine("openSUSE 15", "4.8.4", "Ewan Tulloch", "R33"),
    "poplar": Machine("Ubuntu 24.04", "5.3.8", "Chiara Conti", "R28"),
    "rowan": Machine("FreeBSD 13", "5.2.1", "Malik Rahman", "R36"),
    "spruce": Machine("Debian 11", "5.1.6", "Oona Kerrigan", "R15"),
    "willow": Machine("Alpine 3", "5.4.0", "Petra Novak", "R24"),
    "yew": Machine("AlmaLinux 8", "5.3.2", "Idris Bello", "R18"),
}


def _job(job_id: str) -> Job:
    if job_id.upper() not in JOBS:
        raise LookupError(f"no job {job_id!r}; grep_jobs finds the id for a machine or a path")
    return JOBS[job_id.upper()]


def _snapshot(snapshot_id: str) -> Snapshot:
    if snapshot_id.lower() not in SNAPSHOTS:
        raise LookupError(f"no snapshot {snapshot_id!r}; list_snapshots gives a job's snapshot ids")
    return SNAPSHOTS[snapshot_id.lower()]


def _snapshots_of(job_id: str) -> dict[str, Snapshot]:
    _job(job_id)
    return {key: snapshot for key, snapshot in SNAPSHOTS.items() if snapshot.job == job_id.upper()}


@tool(side_effects=False)
def grep_jobs(pattern: str) -> list[str]:
    """Find backup jobs whose machine or path contains the text. Each line is a job id and machine:path."""
    lines = [f"{key}  {job.machine}:{job.path}" for key, job in JOBS.items()]
    return [line for line in lines if pattern.lower() in line.lower()]


@tool(side_effects=False)
def show_job(job_id: str) -> str:
    """Print a job's source, vault, schedule, retention and state."""
    job = _job(job_id)
    return (
        f"* {job_id.upper()} - backup of {job.path}\n"
        f"    Machine: {job.machine}\n"
        f"      Vault: {job.vault}\n"
        f"   Schedule: daily at {job.starts}\n"
        f"  Retention: {job.keep_days} days\n"
        f"      State: {job.state}"
    )


@tool(side_effects=False)
def last_run_log(job_id: str, level: Literal["all", "warnings"] = "all") -> str:
    """The log of a job's last run: files read, warnings and time taken."""
    day = max(snapshot.taken for snapshot in _snapshots_of(job_id).values())
    files, minutes, warning = RUNS[job_id.upper()]
    warnings = [f"{day} WARN {warning}"] if warning else []
    if level == "warnings":
        return "\n".join(warnings) or "0 warnings"
    return "\n".join([f"{day} INFO read {files} files", *warnings, f"{day} INFO finished in {minutes} min"])


@tool(side_effects=False)
def list_snapshots(job_id: str, since: date | None = None) -> str:
    """A table of a job's snapshots, oldest first, or only those taken on or after a day."""
    rows = [
        f"{key}  {snapshot.taken}  {snapshot.gigabytes:>4} GB"
        for key, snapshot in _snapshots_of(job_id).items()
        if since is None or snapshot.taken >= str(since)
    ]
    return "\n".join(["ID     TAKEN          SIZE", *rows])


@tool(side_effects=False)
def stat_snapshot(snapshot_id: str) -> str:
    """One snapshot's job, date, size, last verification and expiry."""
    snapshot = _snapshot(snapshot_id)
    expires = date.fromisoformat(snapshot.taken) + timedelta(days=JOBS[snapshot.job].keep_days)
    return (
        f"snapshot {snapshot_id.lower()} of job {snapshot.job}, taken {snapshot.taken}, {snapshot.gigabytes} GB\n"
        f"verified: {snapshot.verified or 'never'}\n"
        f"expires:  {expires}"
    )


@tool(side_effects=False)
def vault_usage(vault: str) -> str:
    """A storage vault's site, medium, size, and used and free space."""
    if vault.lower() not in VAULTS:
        raise LookupError(f"no vault {vault!r}; the vaults are {', '.join(VAULTS)}")
    found = VAULTS[vault.lower()]
    return (
        f"{vault.lower()}: {found.medium} in {found.site}\n"
        f"size {found.size_tb} TB, used {found.used_tb} TB, free {found.size_tb - found.used_tb:.1f} TB"
    )


@tool(side_effects=False)
def machine_facts(machine: str) -> str:
    """A machine's operating system, backup client version, administrator and rack."""
    if machine.lower() not in MACHINES:
        raise LookupError(f"no machine {machine!r} is registered for backups")
    found = MACHINES[machine.lower()]
    return f'name={machine.lower()} os="{found.system}" client={found.client} admin="{found.admin}" rack={found.rack}'


def start_backup(job_id: str, mode: Literal["incremental", "full"] = "incremental") -> str:
    """Run a backup job now."""
    job = _job(job_id)
    if job.state == "suspended":
        raise ValueError(f"job {job_id} is suspended")
    return f"Started {mode} backup of {job.machine}:{job.path} to {job.vault}."


def set_retention(job_id: str, days: int) -> dict:
    """Set for how many days a job's snapshots are kept."""
    job = _job(job_id)
    if not 1 <= days <= 3650:
        raise ValueError("days must be between 1 and 3650")
    return {"job": job_id.upper(), "old_days": job.keep_days, "new_days": days}


def suspend_job(job_id: str, until: date, reason: str = "") -> str:
    """Stop a job from running until the given day."""
    _job(job_id)
    if until <= TODAY:
        raise ValueError(f"until must be after today, {TODAY}")
    return f"{job_id.upper()} suspended until {until}" + (f" ({reason})" if reason else "")


def delete_snapshot(snapshot_id: str) -> str:
    """Remove a snapshot for good."""
    _snapshot(snapshot_id)
    return "OK"


TOOLS = [
    grep_jobs,
    show_job,
    last_run_log,
    list_snapshots,
    stat_snapshot,
    vault_usage,
    machine_facts,
    start_backup,
    set_retention,
    suspend_job,
    delete_snapshot,
]
INSTRUCTIONS = (
    "You look after an office's backups: a job copies a path on a machine to a vault, and each run leaves a snapshot. "
    "Today is Wednesday, 2026-11-18."
)
CHANGING = ["start_backup", "set_retention", "suspend_job", "delete_snapshot"]
