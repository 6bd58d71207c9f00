"""The regression protocol's arms, named as in the paper: Train on Real, Test on Real, and so on."""

TRTR, TSTR, MIXED, RIVAL = ARMS = "TRTR", "TSTR", "T(S+R)TR", "T(PCA+R)TR"
LIMIT = "T(true+R)TR"  # true renders in place of generated frames, which only the stand-in has
