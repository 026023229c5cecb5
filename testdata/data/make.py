"""Writes the binary fixtures of this folder with NumPy and SciPy. All values are synthetic."""

from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse

HERE = Path(__file__).parent

# Sample i has i + j/4 in feature j, which every type holds exactly.
x = np.arange(6)[:, None] + np.arange(4) / 4
codes = np.array([-1, -1, -1, 1, 1, 1])
words = np.array(["bénin"] * 3 + ["malin"] * 3)
falling = np.array([1600.0, 1400.0, 1200.0, 1000.0])

np.save(HERE / "x.npy", x)
np.save(HERE / "x_fortran.npy", np.asfortranarray(x.astype(">f4")))
np.save(HERE / "x_half.npy", x.astype(np.float16))
np.save(HERE / "codes.npy", codes.astype(np.int16))
np.save(HERE / "words.npy", words)
np.save(HERE / "pickled.npy", words.astype(object))
np.savez(HERE / "plain.npz", X=x, y=codes)
np.savez_compressed(HERE / "axis.npz", spectra=x[:, ::-1], kind=words, wavenumbers=falling)
np.savez(HERE / "split.npz", X_train=x, X_test=x[:3], y_train=codes, y_test=codes[:3])

scipy.io.savemat(HERE / "plain.mat", {"X": x, "Y": codes.astype(np.int8)[:, None]})
columns = {"A": x.T, "kind": words.astype(object), "wl": falling[::-1]}
scipy.io.savemat(HERE / "columns.mat", columns, do_compression=True)
scipy.io.savemat(HERE / "struct.mat", {"study": {"X": x.astype(np.float32), "labels": words}})
scipy.io.savemat(HERE / "sparse.mat", {"X": scipy.sparse.csc_matrix(x), "T": np.eye(2)[(codes + 1) // 2]})
