"""What a cluster's job checks, as it reads the config long after its run did."""

import pytest

from matchbox.core.errors import MatchboxError
from matchbox.pipeline.configuration import load_config
from matchbox.pipeline.plan import Plan
from matchbox.pipeline.supervisor import Supervisor
from project import api_model


def test_a_job_is_refused_once_the_config_was_edited(project, endpoint, monkeypatch):
    def start(*, is_main_process):
        Supervisor(Plan(load_config()), is_main_process=is_main_process, is_dry_run=False)

    monkeypatch.chdir(project.folder)
    project.configure(models=[api_model(endpoint, params={"temperature": 0})])
    start(is_main_process=True)
    start(is_main_process=False)
    project.configure(models=[api_model(endpoint, params={"temperature": 1})])
    with pytest.raises(MatchboxError, match="edited while this job was queued"):
        start(is_main_process=False)
