"""`myelin prove` hands over its arguments, output and exit code."""

import json


def test_one_proof(prover):
    report = prover.on("cpu").json("prove", "limbs.unscale")
    assert (report["passed"], report["failed"]) == (1, 0)
    assert json.loads(prover("--json", "prove", "limbs.unscale").stdout)["passed"] == 1


def test_usage(prover):
    assert "--emit" in prover("prove", "--help").stdout
    assert "'nothing'" in prover.refusal("prove", "nothing")
    for words in (["--backend", "NONSENSE"], ["--backend=NONSENSE"]):
        assert "no backend 'NONSENSE'" in prover.refusal("prove", "limbs.unscale", *words)
