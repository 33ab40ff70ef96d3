/*
 * The static libelf keeps its last error in a kind of thread-local variable that a shared library
 * cannot have. The core never asks for that error, so this takes the place of the file that keeps
 * it.
 */
__attribute__((visibility("hidden"))) void set_error(int error) __asm__("__libelf_seterrno");

void set_error(int error)
{
	(void)error;
}
