"""How jobs that share a store keep out of each other's way.

Every request has a place on a line, and a shard is a stretch of it: its lane. A job locks its lane
while it buys. So jobs whose requests can overlap take turns, however many shards each project has.
"""

import secrets

from matchbox.core.locks import Lock, lock
from matchbox.models.store.keys import ModelFolder

_PLACES = 16**8
_BUDGET = range(_PLACES, _PLACES + 1)
_JOBS = range(_BUDGET.stop, 2**52)


class Lane:
    def __init__(self, folder: ModelFolder, shard: int = 0, shards: int = 1) -> None:
        self.places = range(shard * _PLACES // shards, (shard + 1) * _PLACES // shards)
        self.is_only_lane = shards == 1
        self.job = secrets.choice(_JOBS)
        self._path = folder.path.parent / ".locks" / folder.identity

    def __contains__(self, key: str) -> bool:
        return int(key[:8], 16) in self.places

    def enter(self) -> Lock:
        """Raises BlockingIOError if another job is in it."""
        return lock(self._path, wait=False, span=self.places)

    def lock_budget(self) -> Lock:
        return lock(self._path, wait=True, span=_BUDGET)

    def show_life(self) -> Lock:
        return self._job_lock(self.job)

    def is_alive(self, job: int) -> bool:
        if job not in _JOBS:
            return False
        try:
            self._job_lock(job).close()
        except BlockingIOError:
            return True
        return False

    def _job_lock(self, job: int) -> Lock:
        return lock(self._path, wait=False, span=range(job, job + 1))
