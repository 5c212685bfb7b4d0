"""gcloud and hashicorp/google each run a job that succeeds and one that fails. test_python_path.py has Python's."""

import json
import shutil

import pytest

from tests.sandbox.dataproc.calls import create
from tests.sandbox.dataproc.workloads import JOBS, content, output
from tests.support.gcloud import run_gcloud
from tests.support.sandbox import running_sandbox
from tests.support.spark import java, spark_sandbox
from tests.support.workspace import ROOT

pytestmark = pytest.mark.cli

# The pause makes gcloud read the output in more than one piece.
DIVIDE = "import sys, time; print('dividing'); time.sleep(2); print('quotient', 84 // int(sys.argv[1]))"


def test_gcloud_uploads_a_script_and_shows_its_output_once(tmp_path):
    (tmp_path / "divide.py").write_text(DIVIDE)
    with spark_sandbox() as sandbox:
        create(sandbox)
        job = "dataproc jobs submit pyspark divide.py --cluster etl --"
        shown = run_gcloud(sandbox, tmp_path, *job.split(), "2").stderr
        assert shown.count("dividing") == 1 and "dividing\nquotient 42\n" in shown
        assert "finished successfully" in shown and "WARNING" not in shown
        shown = run_gcloud(sandbox, tmp_path, *job.split(), "0", status=1).stderr
        assert "ZeroDivisionError" in shown and "The driver exited with status 1." in shown
        page = sandbox.send("GET", "/?filter=quotient").content.decode()
        assert all(words in page for words in ("Dataproc jobs", "DONE", "quotient 42", "ERROR", "ZeroDivisionError"))


def test_the_example_turns_csv_into_parquet_and_fails_with_its_job(shell, cli_configuration):
    ignored = shutil.ignore_patterns(".terraform*", ".stratiform", "terraform.tfstate*")
    shutil.copytree(ROOT / "examples" / "spark-pipeline", shell.directory, ignore=ignored, dirs_exist_ok=True)
    shell.environment |= java() | {"TF_CLI_CONFIG_FILE": str(cli_configuration)}
    script = "tofu apply -auto-approve && tofu plan -detailed-exitcode && tofu output -json totals > totals.json"
    assert "simulated:" not in shell.sandbox("run", "--run-jobs", "--", "sh", "-c", script)
    assert json.loads((shell.directory / "totals.json").read_text()) == {"Lisbon": 165, "Oslo": 95, "São Paulo": 300}

    (shell.directory / "to_parquet.py").write_text("raise SystemExit(f'No sales on day {6 * 7}.')")
    shown = shell.sandbox("run", "--run-jobs", "--", "tofu", "apply", "-auto-approve", status=1)
    assert "The job failed. The driver exited with status 1." in " ".join(shown.split())
    with running_sandbox(shell.directory / ".stratiform") as sandbox:
        [job] = sandbox.api("GET", JOBS)["jobs"]
        assert output(sandbox, job).endswith("No sales on day 42.\n")
        assert content(sandbox, "gs://demo-spark-pipeline/sales/_SUCCESS") == ""
        [part] = sandbox.api("GET", "/storage/v1/b/demo-spark-pipeline/o", prefix="sales/city=Oslo/part")["items"]
        assert sandbox.send("GET", part["mediaLink"][part["mediaLink"].index("/download/") :]).content[:4] == b"PAR1"
