# Builds programs against the Realm and Legion of one wheel, whose `legate` directory is WHEEL. They
# know nothing of Realmscope, unless they include its headers. Run it from the project's root.
PROGRAMS := test/interop/realm/programs
FLAGS := -std=c++17 -Iinclude -I. -isystem $(WHEEL)/include/legate/deps -Wall -Wextra -Wshadow -Werror
# In that wheel, the header of Legion's reductions needs CUDA's.
FLAGS += $(if $(findstring legate-25.7,$(WHEEL)),-D__LEGION_REDOP_H__)
LIBRARIES := -L$(WHEEL)/lib64 -Wl,-rpath,$(WHEEL)/lib64 -Wl,--allow-shlib-undefined -Wl,--as-needed \
             -llegion-legate -lrealm-legate -pthread -ldl
# The analyzer would spend minutes in Realm's templates.
TIDY := clang-tidy --quiet --checks='-clang-analyzer-*'

.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

$(OUT)/%.o: $(PROGRAMS)/%.cc
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -MMD -MP -c $< -o $@

$(OUT)/%.o: examples/%/main.cc
	@mkdir -p $(@D)
	$(CXX) $(FLAGS) -MMD -MP -c $< -o $@

$(OUT)/%: $(OUT)/%.o
	$(CXX) $< -o $@ $(LIBRARIES)

$(OUT)/libcuda.so.1: test/interop/realm/no_gpu.c
	@mkdir -p $(@D)
	$(CC) -Iinclude -shared -fPIC -Wl,-soname,$(@F) $< -o $@

$(OUT)/%.tidy: $(PROGRAMS)/%.cc $(OUT)/%.o
	$(TIDY) $< -- $(FLAGS)
	@touch $@

$(OUT)/%.tidy: examples/%/main.cc $(OUT)/%.o
	$(TIDY) $< -- $(FLAGS)
	@touch $@

-include $(wildcard $(OUT)/*.d)
