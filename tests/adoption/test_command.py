"""The commands around a stand-in for the CLI, which fails or is interrupted at a chosen step."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stratiform.adoption import transaction
from stratiform.cli.main import app
from tests.adoption.project import OUR_FILE, call, network, snapshot, write

# Like a real `init`, it rewrites the lock file and deletes the download of a module whose source has changed.
STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/calls"
case $1 in
  version) echo "OpenTofu v1.11.5";;
  init) echo "# changed" >> .terraform.lock.hcl; rm -r .terraform/modules/net; eval "$AT_INIT";;
  plan) if [ -e stratiform.tf ]; then eval "$AT_SECOND_PLAN"; else eval "$AT_FIRST_PLAN"; fi;;
  show) if [ -e stratiform.tf ]; then cat "$here/after.json"; else cat "$here/before.json"; fi;;
esac
"""
FILES = {"main.tf": network() + call("net", "acme/net/google"), ".terraform.lock.hcl": '# "tofu init"\n'}
MAIN, BUCKET = 'google_compute_network.main["a.b"]', "google_storage_bucket.b"


def planned(address, actions, before=None, after=None, provider="stratiform", **more):
    change = {"actions": actions.split(), "before": before, "after": after, **more}
    return {"address": address, "provider_name": f"host/owner/{provider}", "change": change}


class Setting:
    def __init__(self, work):
        self.path, self.tools = work.path, work.path.parent / "tools"
        write(self.tools, {"tofu": STAND_IN})
        (self.tools / "tofu").chmod(0o755)
        self.plans([], [])
        self.original = self.everything()
        self.arguments = ["adopt", str(self.path), "--cli", str(self.tools / "tofu")]

    def plans(self, before, after):
        plans = {"before.json": before, "after.json": after}
        write(self.tools, {name: json.dumps({"resource_changes": each}) for name, each in plans.items()})

    def everything(self):
        return snapshot(self.path, without=())

    def run(self, *arguments, answer=None, **environment):
        result = CliRunner().invoke(app, [*self.arguments, *arguments], answer, environment, catch_exceptions=False)
        return result.exit_code, result.output

    def calls(self):
        return [line.split() for line in (self.tools / "calls").read_text().splitlines()]


@pytest.fixture
def setting(project):
    return Setting(project(FILES, remote={"acme/net/google": {"main.tf": network()}}))


def test_it_only_plans_without_a_lock_and_says_what_comes_next(setting):
    write(setting.tools, {"a.tfvars": ""})
    write(setting.path, {".terraform/plugin_path": '["/mirror"]'})
    status, said = setting.run("-var=a=b", "--var-file", str(setting.tools / "a.tfvars"), answer="y\n")
    assert status == 0
    assert "Commit these:\n  main.tf\n  stratiform.tf\n  vendored_modules/net\n  .terraform.lock.hcl\n" in said
    assert "Then run `tofu apply`" in said
    calls = [each for each in setting.calls() if "-help" not in each]
    assert [each[0] for each in calls] == ["version", "plan", "show", "init", "plan", "show"]
    assert {"-backend=false", "-plugin-dir=/mirror"} < set(calls[3])
    for plan in (calls[1], calls[4]):
        assert "-lock=false" in plan
        assert plan[-2:] == [f"-var-file={setting.tools}/a.tfvars", "-var=a=b"]
    assert not (setting.path / ".terraform/stratiform-backup").exists()


@pytest.mark.parametrize(("arguments", "answer", "status"), [(["--dry-run"], "", 0), ([], "n\n", 1), ([], "", 1)])
def test_without_consent_it_only_shows_the_diff(setting, arguments, answer, status):
    result = setting.run(*arguments, answer=answer)
    assert result[0] == status
    assert "+  provider = stratiform" in result[1]
    assert setting.calls() == [["version"]]
    assert setting.everything() == setting.original


@pytest.mark.parametrize("step", ["AT_FIRST_PLAN", "AT_INIT", "AT_SECOND_PLAN"])
@pytest.mark.parametrize(
    ("action", "status", "says"),
    [
        ("echo 'It broke.' >&2; exit 1", 1, "It broke."),
        ("kill -INT $PPID; exec sleep 60", 130, "Interrupted"),
        ("kill -TERM $PPID; kill -TERM $PPID", 143, "Interrupted"),
    ],
)
def test_a_failure_or_a_signal_leaves_every_file_as_it_was(setting, step, action, status, says):
    result = setting.run("--yes", **{step: action})
    assert result[0] == status
    assert says in result[1]
    assert setting.everything() == setting.original


@pytest.mark.parametrize("failing", range(1, 7))
def test_a_write_that_fails_part_way_is_undone(setting, monkeypatch, failing):
    writes = iter(range(1, 100))

    def fsync(_):
        if next(writes) == failing:
            raise OSError("No space left on device")

    monkeypatch.setattr(transaction.os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        setting.run("--yes")
    assert snapshot(setting.path) == FILES


def test_a_file_that_cannot_be_restored_holds_up_no_other_and_is_tried_again(setting):
    said = setting.run("--yes", AT_INIT="mv main.tf moved; mkdir main.tf; exit 1")[1]
    assert "Cannot restore main.tf" in said
    assert snapshot(setting.path).keys() == {"moved", "main.tf/", ".terraform.lock.hcl"}
    (setting.path / "main.tf").rmdir()
    (setting.path / "moved").rename(setting.path / "main.tf")
    setting.run(answer="n\n")
    assert setting.everything() == setting.original


def test_a_file_in_the_place_of_the_copies_folder_is_kept(setting):
    write(setting.path, {"vendored_modules": "mine"})
    with pytest.raises(NotADirectoryError, match="vendored_modules"):
        setting.run("--yes")
    assert setting.everything() == setting.original | {"vendored_modules": "mine"}


def test_signals_during_the_writes_and_the_restore_cut_neither_short(setting, monkeypatch):
    monkeypatch.setattr(transaction.os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    assert setting.run("--yes")[0] == 130
    assert setting.everything() == setting.original


def test_the_next_run_undoes_one_that_was_killed(setting):
    program = Path(sys.executable).with_name("stratiform")
    environment = {"AT_SECOND_PLAN": "kill -KILL $PPID", "PATH": "/usr/bin:/bin", "TMPDIR": str(setting.tools)}
    killed = subprocess.run([program, *setting.arguments, "--yes"], env=environment, capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    left = setting.everything()
    assert "provider = stratiform" in left["main.tf"]
    assert "cut short" in setting.run("--dry-run")[1]
    assert setting.everything() == left
    assert "Every file is restored" in setting.run(answer="n\n")[1]
    assert setting.everything() == setting.original


def test_a_second_run_at_the_same_time_is_refused(setting, project):
    with transaction.exclusive(project({}, remote={"acme/net/google": {"main.tf": network()}}).root):
        assert "Another `adopt` or `leave` is running" in setting.run("--yes")[1]


def test_the_users_edits_in_the_meantime_are_never_overwritten(setting):
    said = setting.run("--yes", AT_FIRST_PLAN="echo '# Mine.' >> main.tf")[1]
    assert "main.tf was changed in the meantime" in said
    mine = FILES["main.tf"] + "# Mine.\n"
    assert snapshot(setting.path) == FILES | {"main.tf": mine}
    said = setting.run("--yes", AT_SECOND_PLAN="echo '# Later.' > main.tf; exit 1")[1]
    assert "main.tf was edited by someone else" in said
    assert snapshot(setting.path) == FILES | {"main.tf": "# Later.\n", "main.tf.before-stratiform": mine}


def bucket(size, actions="update", **more):
    return planned(BUCKET, actions, {"size": 1}, {"size": size}, "google", **more)


@pytest.mark.parametrize(
    ("before", "after", "says"),
    [
        ([bucket(2)], [bucket(2), planned(MAIN, "no-op", importing={})], None),
        ([planned(MAIN, "update", provider="google")], [planned(MAIN, "no-op")], None),
        ([planned(MAIN, "delete", provider="google")], [planned(MAIN, "delete", provider="google")], None),
        ([planned(MAIN, "no-op", provider="google")], [planned(MAIN, "delete")], "destroyed rather than left alone"),
        ([], [planned(MAIN, "no-op", provider="google")], "would still be planned by host/owner/google"),
        ([], [planned(MAIN, "create")], "does not exist yet"),
        (
            [],
            [planned(MAIN, "update", {"a": [{"b": "old"}], "c": 1}, {"a": [{"b": ""}], "c": 1})],
            f'{MAIN} would be updated, because of `a[0].b`. Give `a[0].b` its live value, "old", or',
        ),
        *(
            ([], [planned(MAIN, "update", {"a": ["SECRET"]}, {"a": new}, before_sensitive={"a": marks})], "value, or")
            for new, marks in ((["SECRET 2"], True), ([], [True]))
        ),
        ([], [planned(MAIN, "delete create", {}, {"mtu": 1}, replace_paths=[["mtu"]])], "rebuilt, because of `mtu`"),
        ([planned(MAIN, "update")], [planned(MAIN, "update", {"a": 1}, {"a": 2})], "Upstream plans a change too"),
        ([bucket(1, "no-op")], [bucket(2)], "it would be updated rather than left alone, with a different `size`"),
        ([bucket(2)], [bucket(3)], f"{BUCKET} does not move, but its plan changes"),
        ([bucket(2)], [bucket(2, after_unknown={"url": True})], "a different `url`"),
        ([bucket(2)], [], "left alone rather than updated"),
    ],
)
def test_the_proof(setting, before, after, says):
    setting.plans(before, after)
    status, said = setting.run("--yes")
    assert (status, setting.everything() == setting.original) == ((1, True) if says else (0, False))
    assert (says or "Moved to Stratiform") in said
    assert "SECRET" not in said


@pytest.mark.parametrize(
    ("arguments", "environment", "says"),
    [
        ([], {"TF_CLI_ARGS_plan": "-target=a.b"}, "TF_CLI_ARGS_plan holds -target"),
        ([], {"TF_CLI_ARGS_init": "--upgrade"}, "TF_CLI_ARGS_init holds -upgrade"),
        ([], {"TF_DATA_DIR": "elsewhere"}, "has not been initialised"),
        (["--var", "a"], {}, "NAME=VALUE"),
        (["--var-file", "missing.tfvars"], {}, "There is no variable file"),
        (["--cli", "missing-tofu"], {}, "Cannot find missing-tofu"),
        (["--cli", "true"], {}, "does not answer as OpenTofu or Terraform does"),
    ],
)
def test_bad_input_gets_a_message_and_no_change(setting, arguments, environment, says):
    status, said = setting.run("--yes", *arguments, **environment)
    assert (status, setting.everything()) == (1, setting.original)
    assert says in said


def test_leave_keeps_a_resource_that_upstream_refuses_and_moves_the_rest(project):
    kept = network("odd", "provider = stratiform")
    setting = Setting(project({"main.tf": network("main", "provider = stratiform") + kept, "stratiform.tf": OUR_FILE}))
    setting.arguments[0] = "leave"
    place = {"filename": "main.tf", "start": {"line": 5}}
    error = json.dumps({"diagnostic": {"severity": "error", "summary": "Bad case", "detail": "No.", "range": place}})
    refusing = f"grep -q stratiform main.tf || {{ echo '{error}'; exit 1; }}"
    status, said = setting.run("--yes", AT_FIRST_PLAN=refusing, AT_INIT=":")
    assert status == 3
    assert "With upstream, google_compute_network.odd: main.tf: Bad case. No." in said
    assert (setting.path / "main.tf").read_text() == network() + kept


def test_leave_keeps_the_settings_that_a_pending_destroy_needs(project):
    setting = Setting(project({"main.tf": 'provider "stratiform" {}\n', "stratiform.tf": OUR_FILE}))
    setting.arguments[0] = "leave"
    pending = [planned("stratiform_dns_records.old", "delete")]
    setting.plans(pending, pending)
    assert "old is still to be destroyed by Stratiform" in setting.run("--yes", AT_INIT=":")[1]
    assert setting.everything() == setting.original


def test_a_change_that_the_move_drops_from_the_plan_is_named(setting):
    other = "module.net.google_compute_network.main"
    before = [planned(MAIN, "update", provider="google"), planned(other, "no-op", provider="google")]
    setting.plans(before, [planned(MAIN, "no-op"), planned(other, "no-op")])
    assert f"The plan had a change for these, and has none now: {MAIN}. " in setting.run("--yes")[1]


def test_a_lock_file_that_was_changed_after_our_init_is_kept(setting):
    setting.run("--yes", AT_SECOND_PLAN="echo '# Upgraded.' > .terraform.lock.hcl; exit 1")
    lock = ".terraform.lock.hcl"
    assert snapshot(setting.path) == FILES | {lock: "# Upgraded.\n", f"{lock}.before-stratiform": FILES[lock]}


def test_what_an_earlier_restore_kept_is_not_overwritten(setting):
    write(setting.path, {"main.tf.before-stratiform": "# The only copy.\n"})
    said = setting.run("--yes", AT_SECOND_PLAN="echo '# Later.' > main.tf; exit 1")[1]
    assert "is in main.tf.before-stratiform-2." in said
    kept = {"main.tf.before-stratiform": "# The only copy.\n", "main.tf.before-stratiform-2": FILES["main.tf"]}
    assert snapshot(setting.path) == FILES | kept | {"main.tf": "# Later.\n"}


def test_an_error_is_said_once_for_each_place(setting):
    def error(line, detail):
        place = {"filename": "main.tf", "start": {"line": line}}
        return json.dumps({"diagnostic": {"severity": "error", "summary": "Missing", "detail": detail, "range": place}})

    errors = "\n".join([error(1, "a"), error(1, "b"), error(4, "c")])
    said = setting.run("--yes", AT_FIRST_PLAN=f"echo '{errors}'; exit 1")[1]
    assert said.endswith(":\n  - main.tf:1: Missing. a\n  - main.tf:4: Missing. c\n")
