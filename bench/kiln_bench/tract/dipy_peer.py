"""Times DIPY's residual bootstrap with CSA (`pip install dipy`). See peer_input for its command line."""

import time
from importlib.metadata import version

import numpy as np
from dipy.data import default_sphere
from dipy.direction import BootDirectionGetter
from dipy.reconst.shm import CsaOdfModel
from dipy.tracking.local_tracking import LocalTracking
from dipy.tracking.stopping_criterion import ThresholdStoppingCriterion

from kiln_bench.command import Json
from kiln_bench.tract.peer_input import PeerInput, serve


def measure(job: Json) -> Json:
    given = PeerInput(job)
    model = CsaOdfModel(given.gradients, sh_order_max=given.sh_order, smooth=0.006, min_signal=1)
    getter = BootDirectionGetter.from_data(
        given.array("dwi"),
        model,
        max_angle=60,
        sphere=default_sphere,
        sh_order=given.sh_order,
        b_tol=50,
        relative_peak_threshold=0.25,
        min_separation_angle=45,
    )
    stop = ThresholdStoppingCriterion(given.array("stop_map"), given.stop_threshold)
    seeds = given.seed_points(job["seed_count"])
    # Processor time, since this peer takes long enough to be disturbed by other work.
    start = time.process_time()
    lengths = [len(streamline) for streamline in LocalTracking(getter, stop, seeds, np.eye(4), 0.5)]
    return {"cpu_seconds": [time.process_time() - start], "streamlines": len(lengths), "points": sum(lengths)}


if __name__ == "__main__":
    serve(f"DIPY {version('dipy')}", measure)
