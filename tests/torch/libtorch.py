"""What a compiler needs for conda-forge's libtorch."""

import sys

LIBRARIES = f"{sys.prefix}/lib"
FLAGS = ["-std=c++20", "-isystem", f"{sys.prefix}/include", f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}"]
FLAGS += ["-ltorch_cpu", "-lc10"]
