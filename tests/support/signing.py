"""Signs as a person who has a key."""

PASSPHRASE = "três tigres tristes"
PREPARER, REVIEWER = "Preparadora de Teste", "Revisor de Teste"


def sign(workspace, run_id, by, reservation=None):
    workspace.add_reviewer(by, PASSPHRASE)
    return workspace.sign(run_id, by=by, passphrase=PASSPHRASE, reservation=reservation)


def confirm_all(workspace, run):
    for finding in run.findings:
        workspace.decide(run.id, finding.id, "confirm", by=PREPARER)
