! Fortran's descriptors on the device: allocatable arrays, derived types, sections and pointers.
! One thread runs each region, so that every compiler can build it.
program arrays
  implicit none

  interface
    integer(4) function on_host() bind(c, name='omp_is_initial_device')
    end function
  end interface

  type field
    integer :: steps
    real(8), allocatable :: values(:)
  end type

  call an_allocatable_keeps_its_bounds()
  call a_section_moves_alone()
  call a_derived_type_brings_its_component()
  call a_pointer_follows_its_target()
  print '(a)', 'all agree'

contains

  subroutine expect(holds, number)
    logical, intent(in) :: holds
    integer, intent(in) :: number

    if (.not. holds) error stop number
  end subroutine

  subroutine an_allocatable_keeps_its_bounds()
    integer, allocatable :: grid(:, :)
    integer :: i, j, place

    allocate(grid(-1:2, 5:7))
    grid = 1
    !$omp target map(tofrom: grid) map(from: place)
    place = on_host()
    do j = lbound(grid, 2), ubound(grid, 2)
      do i = lbound(grid, 1), ubound(grid, 1)
        grid(i, j) = grid(i, j) + 10 * i + j
      end do
    end do
    !$omp end target
    call expect(place == 0, 1)
    call expect(grid(-1, 5) == -4 .and. grid(2, 7) == 28 .and. sum(grid) == 144, 2)
  end subroutine

  subroutine a_section_moves_alone()
    integer, allocatable :: line(:)
    integer :: i

    allocate(line(10))
    line = 1
    !$omp target data map(to: line)
    !$omp target
    do i = 1, 10
      line(i) = line(i) + i
    end do
    !$omp end target
    !$omp target update from(line(3:5))
    !$omp end target data
    call expect(all(line == [1, 1, 4, 5, 6, 1, 1, 1, 1, 1]), 3)
    !$omp target map(tofrom: line(8:9))
    line(9) = line(8) + 40
    !$omp end target
    call expect(all(line == [1, 1, 4, 5, 6, 1, 1, 1, 41, 1]), 4)
  end subroutine

  subroutine a_derived_type_brings_its_component()
    type(field) :: heat
    integer :: i

    allocate(heat%values(4))
    heat%values = 0.5d0
    heat%steps = 3
    !$omp target map(tofrom: heat%steps, heat%values)
    do i = 1, size(heat%values)
      heat%values(i) = heat%values(i) * heat%steps + i
    end do
    heat%steps = 0
    !$omp end target
    call expect(all(heat%values == [2.5d0, 3.5d0, 4.5d0, 5.5d0]) .and. heat%steps == 0, 5)
    deallocate(heat%values)
  end subroutine

  subroutine a_pointer_follows_its_target()
    integer, target :: storage(8)
    integer, pointer :: half(:)

    storage = 0
    half => storage(5:8)
    !$omp target map(tofrom: half)
    half(2) = size(half)
    !$omp end target
    call expect(all(storage == [0, 0, 0, 0, 0, 4, 0, 0]) .and. associated(half, storage(5:8)), 6)
  end subroutine

end program
