! Heat spreads through a plate whose upper edge is hot. The plate stays on the GPU for all steps,
! and the result is compared with that of the same steps on the CPU.
program heat
  implicit none
  integer, parameter :: n = 48, steps = 20
  real(8), allocatable :: plate(:, :), next(:, :), expected(:, :)
  real(8) :: total
  integer :: i, j, step

  allocate(plate(0:n + 1, 0:n + 1), next(n, n))
  plate = 0
  plate(:, 0) = 100
  expected = plate
  do step = 1, steps
    expected(1:n, 1:n) = (expected(0:n - 1, 1:n) + expected(2:n + 1, 1:n) + &
                          expected(1:n, 0:n - 1) + expected(1:n, 2:n + 1)) / 4
  end do

  total = 0
  !$omp target data map(tofrom: plate) map(alloc: next)
  do step = 1, steps
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        next(i, j) = (plate(i - 1, j) + plate(i + 1, j) + plate(i, j - 1) + plate(i, j + 1)) / 4
      end do
    end do
    !$omp target teams distribute parallel do collapse(2)
    do j = 1, n
      do i = 1, n
        plate(i, j) = next(i, j)
      end do
    end do
  end do
  !$omp target teams distribute parallel do reduction(+: total) map(tofrom: total)
  do j = 1, n
    total = total + plate(n / 2, j)
  end do
  !$omp end target data

  if (maxval(abs(plate - expected)) > 1d-9 .or. abs(total - sum(expected(n / 2, 1:n))) > 1d-9) &
    error stop 'heat: the result differs from that of the CPU'
  print '(a, i0, a)', 'heat: after ', steps, ' steps the result agrees with the CPU'
end program
