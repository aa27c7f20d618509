# None of these changes a result: they only let the compiler vectorise square roots and comparisons.
$(BUILD)/objects/learn/kernels.o: FILE_FLAGS = -O3 -fno-math-errno -fno-trapping-math
