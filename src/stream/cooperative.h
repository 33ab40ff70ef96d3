/* Launches whose blocks wait for each other, and launches on several devices at once. */
#ifndef FEMUR_STREAM_COOPERATIVE_H
#define FEMUR_STREAM_COOPERATIVE_H

#include "stream/launch.h"

/* What femur_launch_check and femur_stream_launch do for a cooperative launch. */
enum femur_status femur_cooperative_check(const struct femur_launch *launch);
enum femur_status femur_cooperative_launch(struct femur_stream *stream,
					   const struct femur_launch *launch, void *printf_buffer);

struct femur_team {
	unsigned count;
	/* Each on a device of its own. Cooperative ones can also wait for the other devices. */
	const struct femur_launch *launches;
	struct femur_stream *const *streams;
	/* No kernel starts before all streams get there; none goes on before all end. */
	bool join_before, join_after;
};

/* Launches nothing unless all pass their checks. */
FEMUR_API enum femur_status femur_team_launch(const struct femur_team *team);

#endif
