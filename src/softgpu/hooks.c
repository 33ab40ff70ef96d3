#include "hooks.h"

struct hooks hooks;
