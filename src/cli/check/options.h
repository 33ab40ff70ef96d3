/* The variables in which the launcher passes options to the helper of `femur check`. */
#ifndef FEMUR_CLI_CHECK_OPTIONS_H
#define FEMUR_CLI_CHECK_OPTIONS_H

#define CHECK_JSON_VARIABLE "FEMUR_CHECK_JSON"
#define CHECK_OUTPUT_VARIABLE "FEMUR_CHECK_OUTPUT"
#define CHECK_SUPPRESSIONS_VARIABLE "FEMUR_CHECK_SUPPRESSIONS"

#endif
