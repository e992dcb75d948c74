import os

# Toy models gain nothing from more threads, and with one their results do not depend on the number of cores.
os.environ["OMP_NUM_THREADS"] = "1"
