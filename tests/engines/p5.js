import p5 from "p5";

export const scope = new Promise((ready) => {
  new p5((sketch) => {
    sketch.setup = () => {
      sketch.createCanvas(4, 4, sketch.WEBGL);
      sketch.noLoop();
      ready({ createCanvas() {}, createShader: sketch.createShader.bind(sketch) });
    };
  });
});
export const compile = (shader) => shader.init();
