import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # The demo must stay away from a server that the environment names.
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "GRAPHFND_NEO4J_URI": "bolt://127.0.0.1:1"}
    script = "import graphfnd.cli; print(graphfnd.__file__); graphfnd.cli.main(['demo'])"
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert (
        result.stdout.startswith(str(tmp_path)) and "made up" in result.stdout and result.stdout.count("sample-") == 15
    )
    assert not (tmp_path / "graphfnd-project").exists()
