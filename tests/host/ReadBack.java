import static org.lwjgl.opencl.CL10.*;

import java.nio.IntBuffer;
import java.util.List;
import org.lwjgl.BufferUtils;
import org.lwjgl.opencl.*;

/** Collects garbage and handles SIGSEGV while reads are in flight. With the argument "faulty" it does not wait. */
public class ReadBack {
  public static void main(String[] arguments) throws Exception {
    CL.create();
    CLPlatform platform = CLPlatform.getPlatforms().get(0);
    List<CLDevice> devices = platform.getDevices(CL_DEVICE_TYPE_CPU);
    CLContext context = CLContext.create(platform, devices, null, null, null);
    CLCommandQueue queue = clCreateCommandQueue(context, devices.get(0), 0, null);
    CLProgram program = clCreateProgramWithSource(context, "kernel void count(global int *p) { p[0]++; }", null);
    clBuildProgram(program, devices.get(0), "", null);
    CLKernel count = clCreateKernel(program, "count", null);
    IntBuffer lent = BufferUtils.createIntBuffer(1000);
    IntBuffer result = BufferUtils.createIntBuffer(1000);
    CLMem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, lent, null);
    count.setArg(0, buffer);

    int total = 0;
    for (int round = 0; round < 10; round++) {
      clEnqueueTask(queue, count, null, null);
      clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, result, null, null);
      System.gc();
      try {
        ((Object) null).hashCode();
      } catch (NullPointerException expected) {
      }
      if (!arguments[0].equals("faulty")) clFinish(queue);
      total += result.get(0);
    }
    clFinish(queue);
    java.lang.ref.Reference.reachabilityFence(lent);
    System.out.println(total);
  }
}
