/* <linux/kfd_ioctl.h> asks for this name, which some distributions leave to libdrm's folder. */
#include <libdrm/drm.h>
