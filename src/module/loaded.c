#include "module/loaded.h"

enum femur_status femur_module_symbol(const struct femur_module *module, const char *name,
				      hsa_symbol_kind_t wanted, hsa_executable_symbol_t *out_symbol)
{
	hsa_symbol_kind_t kind;

	if (femur_hsa.executable_get_symbol_by_name(module->executable, name,
						    &module->device->agent,
						    out_symbol) != HSA_STATUS_SUCCESS ||
	    FEMUR_HSA(executable_symbol_get_info, *out_symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE,
		      &kind) ||
	    kind != wanted)
		return femur_fail(FEMUR_NO_SYMBOL, "the module has no %s called %s",
				  wanted == HSA_SYMBOL_KIND_KERNEL ? "kernel" : "variable", name);
	return FEMUR_OK;
}
