# Builds programs against the Realm and Legion of one wheel, whose `legate` directory is WHEEL, or
# against static ones under STATIC_REALM, which need STATIC_REALM_LIBS too. The programs know nothing
# of Realmscope, unless they include its headers. Run it from the project's root.
PROGRAMS := test/interop/realm/programs
FLAGS := -std=c++17 -Iinclude -I. -Wall -Wextra -Wshadow -Werror
OURS := $(dir $(OUT))lib
WRAP = $(shell PKG_CONFIG_PATH=$(OURS)/pkgconfig pkg-config --libs rscope-wrap)
WRAP_PARTS := $(addprefix $(OURS)/rscope-wrap/,stubs.o options exports layout)

ifdef WHEEL
FLAGS += -isystem $(WHEEL)/include/legate/deps
# In that wheel, the header of Legion's reductions needs CUDA's.
FLAGS += $(if $(findstring legate-25.7,$(WHEEL)),-D__LEGION_REDOP_H__)
LIBRARIES := -L$(WHEEL)/lib64 -Wl,-rpath,$(WHEEL)/lib64 -Wl,--allow-shlib-undefined -Wl,--as-needed \
             -llegion-legate -lrealm-legate -pthread -ldl
else
FLAGS += -isystem $(STATIC_REALM)/include -isystem $(STATIC_REALM)/include/mappers
LIBRARIES := -L$(STATIC_REALM)/lib -llegion -lrealm $(STATIC_REALM_LIBS) -pthread -ldl
endif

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

$(OUT)/%: $(OUT)/%.o $(if $(WHEEL),,$(WRAP_PARTS))
	$(CXX) $< -o $@ $(LIBRARIES) $(if $(WHEEL),,$(WRAP))

$(OUT)/%.plain: $(OUT)/%.o
	$(CXX) $< -o $@ $(LIBRARIES)

# NAME.lld has the link option, and is linked by lld. The option comes first, as it may.
define link_with
$(OUT)/%.$(1): $(OUT)/%.o $(WRAP_PARTS)
	$(CXX) -fuse-ld=$(1) $$(WRAP) $$< -o $$@ $(LIBRARIES)
endef
$(foreach linker,bfd lld,$(eval $(call link_with,$(linker))))

$(OUT)/%.hidden: $(OUT)/%.o $(WRAP_PARTS)
	$(CXX) $< -o $@ $(LIBRARIES) $(WRAP) -Wl,--exclude-libs,ALL

# The program itself comes from an archive, whose path looks like Realm's.
$(OUT)/%.archived: $(OUT)/%.o $(WRAP_PARTS)
	$(AR) rcs $(OUT)/librealm_$*.a $<
	$(CXX) $(OUT)/librealm_$*.a -o $@ $(LIBRARIES) $(WRAP)

$(OUT)/%.fixed: $(PROGRAMS)/%.cc $(WRAP_PARTS)
	$(CXX) $(FLAGS) -fno-pie -no-pie $< -o $@ $(LIBRARIES) $(WRAP)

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
