"""MMHT (arXiv 2502.14403): disentangled content, then who shares it and what else they share."""

import warnings

# PyG compiles parts of itself on import with a call that torch has deprecated; users can do nothing about it.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated", FutureWarning)
