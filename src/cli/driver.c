#include "cli/driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology/nodes"

bool can_open(const char *path)
{
	int file = open(path, O_RDWR | O_CLOEXEC);

	return file >= 0 && !close(file);
}

bool next_render_file(int *node, char out_path[RENDER_FILE_BYTES])
{
	char line[256];
	int minor = 0;

	while (minor <= 0) {
		snprintf(line, sizeof(line), TOPOLOGY "/%d/properties", (*node)++);

		FILE *properties = fopen(line, "re");

		if (!properties)
			return false;
		while (fgets(line, sizeof(line), properties))
			sscanf(line, "drm_render_minor %d", &minor);
		fclose(properties);
	}
	snprintf(out_path, RENDER_FILE_BYTES, "/dev/dri/renderD%d", minor);
	return true;
}
