#include "runtime/missing_gpu.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/driver.h"
#include "device/machine.h"

#define WSL_THUNK "librocdxg.so"

static bool is_set(const char *variable)
{
	return *(getenv(variable) ?: "");
}

static bool has_chosen(const char *choice)
{
	return !strcmp(getenv(FEMUR_GPU_VARIABLE) ?: "", choice);
}

static bool has_wsl_thunk(void)
{
	char beside[PATH_MAX];
	Dl_info rocr;

	if (dlopen(WSL_THUNK, RTLD_LAZY))
		return true;
	if (!dladdr(femur_hsa.init, &rocr))
		return false;
	snprintf(beside, sizeof(beside), "%.*s" WSL_THUNK,
		 (int)(basename(rocr.dli_fname) - rocr.dli_fname), rocr.dli_fname);
	return !access(beside, R_OK);
}

/* ROCr 7.2 crashes if it is told to use WSL2's device and lacks the library that drives it. */
void femur_point_rocr_to_wsl(void)
{
	if (femur_driver_is_wsl() && !is_set(FEMUR_WSL_SWITCH) && !femur_driver_count_gpus() &&
	    has_wsl_thunk())
		setenv(FEMUR_WSL_SWITCH, "1", 1);
}

static const char *find_unknown_architecture(const struct femur_driver *driver)
{
	for (int i = 0; i < driver->usable_count; i++) {
		const char *architecture = driver->architectures[i];
		char name[64];
		hsa_isa_t isa;

		snprintf(name, sizeof(name), "amdgcn-amd-amdhsa--%s", architecture);
		if (*architecture &&
		    femur_hsa.isa_from_name(name, &isa) == HSA_STATUS_ERROR_INVALID_ISA_NAME)
			return architecture;
	}
	return NULL;
}

/* Returns whether it has printed a cause. */
static bool explain_usable_gpus(const struct femur_driver *driver, bool hidden_by_user)
{
	const char *unknown = find_unknown_architecture(driver);
	const bool none_left = !femur_machine.offered_count && !hidden_by_user;

	if (none_left && is_set("HSA_OVERRIDE_GFX_VERSION"))
		femur_warn("ROCr offers no GPU with HSA_OVERRIDE_GFX_VERSION=\"%s\"; correct or "
			   "unset it",
			   getenv("HSA_OVERRIDE_GFX_VERSION"));
	else if (unknown)
		femur_warn("the installed ROCr is too old for a %s, and leaves that GPU out; "
			   "install a newer ROCm",
			   unknown);
	else if (none_left && !has_chosen(FEMUR_GPU_SOFT) && is_set(FEMUR_GPU_VARIABLE))
		femur_warn("ROCr offers no GPU, though the driver has one; see femur doctor");
	else
		return false;
	return true;
}

bool femur_explain_missing_gpus(void)
{
	const int offered = femur_machine.offered_count;
	const bool hidden_by_user = getenv("ROCR_VISIBLE_DEVICES");
	struct femur_driver driver;

	if (offered && (hidden_by_user || offered >= femur_driver_count_gpus()))
		return false;
	if (!has_chosen(FEMUR_GPU_HARDWARE) && !femur_driver_sees_gpu())
		return false;
	femur_driver_survey(&driver);
	if (driver.usable_count)
		return explain_usable_gpus(&driver, hidden_by_user) && !offered &&
		       is_set(FEMUR_GPU_VARIABLE);
	/* The software GPU gives its own reasons. */
	if (offered || has_chosen(FEMUR_GPU_SOFT) || (driver.wsl && hidden_by_user))
		return false;
	femur_warn("no AMD GPU can be used: %s\nfemur: to do: %s; or ask for the software GPU with "
		   "--soft",
		   driver.cause, driver.cure);
	return is_set(FEMUR_GPU_VARIABLE);
}
